// After the sort: each slot's updates are one run of pairs, in index order, to be applied in turn.
//
// A short run is applied by the work-items at its first pair. They would wait for memory at every
// step of a long one, so they put it on a list instead, and whole work-groups feed it to the sum.

#define SEVERAL 4
#include "../include/index_loads.cl"
#include "../include/packs.cl"
#include "../../common/pairs.cl"
#include "prefetch.cl"
#include "vectors.cl"

#define GROUP 256
#define WARP 32
#define LOADERS (GROUP - WARP)
#define QUADS (SIZE == 8 ? 2 : 4)  // of a tile's updates, for each loader
#define HELD 7  // quads that are read at once, of a column

enum { NO_RUN, SHORT_RUN, LONG_RUN };

INLINE int beginning_at(global const idx2 *pairs, idx live, idx i, idx limit)
{
    const idx slot = pairs[i].x, before = pairs[max(i, (idx)1) - 1].x;
    const idx later = pairs[min(i + limit, live - 1)].x;
    return (i > 0) & (before == slot) ? NO_RUN
        : (i + limit < live) & (later == slot) ? LONG_RUN : SHORT_RUN;
}

INLINE void list_run(global const idx2 *pairs, idx live, idx first, global uint *long_count,
                     global idx2 *long_runs)
{
    idx inside = first, end = live;
    while (end - inside > 1) {
        const idx middle = inside + (end - inside) / 2;
        if (pairs[middle].x == pairs[first].x) inside = middle; else end = middle;
    }
    long_runs[atomic_inc(long_count)] = (idx2)(first, end);
}

#define RUN_ARGUMENTS global const bits *restrict updates, global bits *restrict dst, \
    global const idx2 *restrict pairs, global const idx *live_count, global uint *long_count, \
    global idx2 *long_runs, Walk places

kernel void apply_point_runs(RUN_ARGUMENTS, idx limit)
{
    const idx live = *live_count;
    FOR_EACH_FIRST(live) {
        int begins[SEVERAL];
        idx slot[SEVERAL], at[SEVERAL];
        bits old[SEVERAL];
        FOR_SEVERAL(n) {
            const idx i = min(NTH(n), live - 1);
            slot[n] = pairs[i].x, begins[n] = beginning_at(pairs, live, i, limit) * (i == NTH(n));
        }
        if (places.inner_axes) FOR_SEVERAL(n) at[n] = locate(&places, slot[n]).of[DST];
        else FOR_SEVERAL(n) at[n] = places.start[DST] + slot[n] * places.outer_stride[DST];
        FOR_SEVERAL(n) old[n] = begins[n] == SHORT_RUN ? dst[at[n]] : 0;
        FOR_SEVERAL(n) {
            if (begins[n] == LONG_RUN) list_run(pairs, live, NTH(n), long_count, long_runs);
            if (begins[n] != SHORT_RUN) continue;
            Tally tally = begin_tally(old[n]);
            for (idx i = NTH(n); i < live && pairs[i].x == slot[n]; i++)
                tally = add_to_tally(tally, CARRIED ? (bits)pairs[i].y : updates[pairs[i].y]);
            dst[at[n]] = end_tally(tally);
        }
    }
}

// A work-item takes one pack of the blocks of SEVERAL neighbouring pairs.
kernel void apply_block_runs(RUN_ARGUMENTS, idx limit, Packs packs)
{
    const idx live = *live_count;
    FOR_EACH(item, (live + SEVERAL - 1) / SEVERAL * packs.per_block.value) {
        idx several = item;
        const idx number = split(&several, &packs.per_block), first = several * SEVERAL;
        const Place place = find_pack(&packs, number);
        const idx end = min(first + SEVERAL, live);
        // Whoever applies these updates will then find them in the cache.
        if (first < limit || pairs[first - limit].x != pairs[end - 1].x) FOR_SEVERAL(n) {
            const idx2 pair = pairs[min(first + n, end - 1)];
            PREFETCH(updates + (idx)(pair.y + place.at.of[UPDATES]));
        }
        if (first && pairs[first - 1].x == pairs[end - 1].x) continue;
        _Pragma("unroll 1") for (idx i = first; i < end;) {
            const int begins = beginning_at(pairs, live, i, limit);
            if (begins == LONG_RUN && !number) list_run(pairs, live, i, long_count, long_runs);
            if (begins != SHORT_RUN) { i++; continue; }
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
}

INLINE Tally add_column(Tally tally, local const bits4 *column, uint rows)
{
    uint row = 0;
    IN_ORDER _Pragma("unroll 1") for (; row + 4 * HELD <= rows; row += 4 * HELD) {
        bits4 x[HELD];
        UNROLL for (int n = 0; n < HELD; n++) x[n] = column[row / 4 + n];
        if (PTX) mem_fence(CLK_LOCAL_MEM_FENCE);  // or each load would be put off until it is due
        UNROLL for (int n = 0; n < HELD; n++) {
            tally = add_to_tally(add_to_tally(tally, x[n].s0), x[n].s1);
            tally = add_to_tally(add_to_tally(tally, x[n].s2), x[n].s3);
        }
    }
    IN_ORDER for (; row < rows; row++)
        tally = add_to_tally(tally, ((local const bits *)column)[row]);
    return tally;
}

// A work-group takes one strip of 2^strip_bits elements of the block through one run. In its first
// warp, a work-item for each element combines a column of one tile, while the rest load the next.
FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void apply_long_runs(RUN_ARGUMENTS, Walk block, idx width, idx strip_bits, Divisor strips)
{
    // By columns, each followed by a gap that spreads them over banks.
    local bits4 tiles[2][LOADERS * QUADS + WARP];
    const uint me = get_local_id(0), strip = 1u << strip_bits, apart = LOADERS >> strip_bits;
    const uint depth = 4 * QUADS * apart, own = (me - WARP) >> strip_bits;
    const uint column = (me & (strip - 1)) * (QUADS * apart + 1);
    const idx tasks = *long_count * strips.value;
    for (idx task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
        idx number = task;
        const idx element = (split(&number, &strips) << strip_bits) + (me & (strip - 1));
        const idx2 run = long_runs[number];
        const Offsets within = locate(&block, min(element, width - 1));
        const bool loads = me >= WARP, combines = me < strip && element < width;
        global bits *place = dst + (idx)(locate(&places, pairs[run.x].x).of[DST] + within.of[DST]);
        Tally tally = begin_tally(combines ? *place : 0);
        // The next tile's updates, and the pairs of the one after, are on their way meanwhile.
        idx payload[4 * QUADS];
        bits update[4 * QUADS];
#define EACH_OWN(r) UNROLL for (uint r = 0; r < 4 * QUADS; r++)
#define LOAD_PAIRS(first) \
    EACH_OWN(r) payload[r] = pairs[min((first) + 4 * (own + r / 4 * apart) + r % 4, run.y - 1)].y
#define LOAD_UPDATES(first) \
    if (CARRIED && width == 1) EACH_OWN(r) update[r] = payload[r]; \
    else EACH_OWN(r) update[r] = updates[(idx)(payload[r] + within.of[UPDATES])]; \
    if ((first) + depth < run.y) LOAD_PAIRS((first) + depth)
        if (loads) {
            LOAD_PAIRS(run.x);
            LOAD_UPDATES(run.x);
        }
        for (idx first = run.x, turn = 0; first < run.y; first += depth, turn ^= 1) {
            if (loads) UNROLL for (uint q = 0; q < QUADS; q++)
                tiles[turn][column + own + q * apart] = vload4(q, update);
            barrier(CLK_LOCAL_MEM_FENCE);
            if (combines) {
                tally = add_column(tally, tiles[turn] + column, min((idx)depth, run.y - first));
            } else if (loads && first + depth < run.y) {
                LOAD_UPDATES(first + depth);
            }
        }
        if (combines) *place = end_tally(tally);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
