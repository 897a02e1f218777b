// After the sort: each slot's updates are one run of pairs, in index order, to be applied in turn.
//
// A short run is applied by the work-items at its first pair. They would wait for memory at every
// step of a long one, so they put it on a list instead, and whole work-groups feed it to the sum.

#include "../include/packs.cl"

#define GROUP 256
#define TILE (SIZE == 8 ? 2048 : 4096)
#define SHARE (TILE / GROUP)
#define CARRIED (SIZE <= 4)  // for blocks of one element; see sort_pairs.cl

// Whether a short run begins at pair i. `lister` is the one work-item there that lists a long one.
INLINE bool begins_short_run(global const idx2 *pairs, idx live, idx i, idx limit, bool lister,
                             global uint *long_count, global idx2 *long_runs)
{
    const idx slot = pairs[i].x, before = pairs[max(i, (idx)1) - 1].x;
    const idx later = pairs[min(i + limit, live - 1)].x;
    if (i > 0 && before == slot) return false;
    if (i + limit >= live || later != slot) return true;
    if (lister) {
        idx inside = i + limit, end = live;
        while (end - inside > 1) {
            const idx middle = inside + (end - inside) / 2;
            if (pairs[middle].x == slot) inside = middle; else end = middle;
        }
        long_runs[atomic_inc(long_count)] = (idx2)(i, end);
    }
    return false;
}

#define RUN_ARGUMENTS global const bits *updates, global bits *dst, global const idx2 *pairs, \
    global const idx *live_count, global uint *long_count, global idx2 *long_runs, Walk places

kernel void apply_point_runs(RUN_ARGUMENTS, idx limit)
{
    const idx live = *live_count;
    FOR_EACH(first, live) {
        if (!begins_short_run(pairs, live, first, limit, true, long_count, long_runs)) continue;
        const idx slot = pairs[first].x;
        global bits *place = dst + locate(&places, slot).of[DST];
        Tally tally = begin_tally(*place);
        for (idx i = first; i < live && pairs[i].x == slot; i++)
            tally = add_to_tally(tally, CARRIED ? (bits)pairs[i].y : updates[pairs[i].y]);
        *place = end_tally(tally);
    }
}

kernel void apply_block_runs(RUN_ARGUMENTS, idx limit, Packs packs)
{
    const idx live = *live_count;
    FOR_EACH(item, live * packs.per_block.value) {
        idx i = item;
        const idx number = split(&i, &packs.per_block);
        if (!begins_short_run(pairs, live, i, limit, number == 0, long_count, long_runs)) continue;
        const Place place = find_pack(&packs, number);
        const idx slot = pairs[i].x, block = locate(&places, slot).of[DST];
        Pack value = load_pack(dst, DST, block, &packs, &place);
        Tally tally[LANES];
        UNROLL for (int l = 0; l < LANES; l++) tally[l] = begin_tally(value.lane[l]);
        do {
            const Pack update = load_pack(updates, UPDATES, pairs[i].y, &packs, &place);
            UNROLL for (int l = 0; l < LANES; l++)
                tally[l] = add_to_tally(tally[l], update.lane[l]);
        } while (++i < live && pairs[i].x == slot);
        UNROLL for (int l = 0; l < LANES; l++) value.lane[l] = end_tally(tally[l]);
        store_pack(value, dst, block, &packs, &place);
    }
}

// A work-group takes one strip of 2^strip_bits elements of the block through one run. All of its
// work-items load a tile of updates, and one for each element then combines its column.
FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void apply_long_runs(RUN_ARGUMENTS, Walk block, idx width, idx strip_bits, Divisor strips)
{
    local bits tile[TILE + 32];  // by columns, each followed by a gap that spreads them over banks
    const uint me = get_local_id(0), strip = 1u << strip_bits, depth = TILE >> strip_bits;
    local bits *column = tile + (me & (strip - 1)) * (depth + 1);
    const idx tasks = *long_count * strips.value;
    for (idx task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
        idx number = task;
        const idx element = (split(&number, &strips) << strip_bits) + (me & (strip - 1));
        const idx2 run = long_runs[number];
        const Offsets within = locate(&block, min(element, width - 1));
        const bool combines = me < strip && element < width;
        global bits *place = dst + (idx)(locate(&places, pairs[run.x].x).of[DST] + within.of[DST]);
        Tally tally = begin_tally(combines ? *place : 0);
        // The next tile's updates, and the pairs of the one after, are on their way meanwhile.
        idx payload[SHARE];
        bits update[SHARE];
#define LOAD_PAIRS(first) \
    UNROLL for (uint r = 0; r < SHARE; r++) \
        payload[r] = pairs[min((first) + ((r * GROUP + me) >> strip_bits), run.y - 1)].y
#define LOAD_UPDATES \
    if (CARRIED && width == 1) UNROLL for (uint r = 0; r < SHARE; r++) update[r] = payload[r]; \
    else UNROLL for (uint r = 0; r < SHARE; r++) \
        update[r] = updates[(idx)(payload[r] + within.of[UPDATES])]
        LOAD_PAIRS(run.x);
        LOAD_UPDATES;
        LOAD_PAIRS(run.x + depth);
        for (idx first = run.x; first < run.y; first += depth) {
            const uint rows = min((idx)depth, run.y - first);
            UNROLL for (uint r = 0; r < SHARE; r++)
                column[(r * GROUP + me) >> strip_bits] = update[r];
            if (first + depth < run.y) {
                LOAD_UPDATES;
                LOAD_PAIRS(first + 2 * depth);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (combines) {
                uint row = 0;
                IN_ORDER for (; row + 32 <= rows; row += 32)
                    UNROLL for (int n = 0; n < 32; n++)
                        tally = add_to_tally(tally, (column + row)[n]);
                IN_ORDER for (; row < rows; row++) tally = add_to_tally(tally, column[row]);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (combines) *place = end_tally(tally);
    }
}
