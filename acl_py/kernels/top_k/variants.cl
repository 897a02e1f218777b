// Sorted runs of a row's best entries, in local memory.

#include "../common/ranking/best.cl"
#include "../common/ranking/runs.cl"

// What `sort_runs` sorts, `count` for each row: the row itself, entries, or the elements of some of
// the groups of `best_of_chunks`, each named by its best entry.
enum { ROW, ENTRIES, GROUPS };
typedef struct { idx kind, count, groups, team, packed; Divisor group_size; } Source;

INLINE Entry fetch(global const bits *src, global const Entry *in, const Rows *rows,
                   const Order *order, const Source *source, idx row, idx i)
{
    if (i >= source->count) return NO_ENTRY;
    if (source->kind == ENTRIES) return in[row * source->count + i];
    const idx start = locate(&rows->walk, row).of[SRC];
    if (source->kind == GROUPS) {
        const idx within = split(&i, &source->group_size), skew = skew_of(start, source->packed);
        const idx named = (tie_in(in[row * source->groups + i]) + skew) / LANES;
        const idx chunk = (named & (source->team - 1)) + within / LANES * source->team;
        i = chunk * LANES + within % LANES - skew;
        if (i >= rows->length) return NO_ENTRY;
    }
    return entry_of(src[start + i * rows->step[SRC]], i, order);
}

// A bitonic sort of runs of 2^run_bits entries, several to a tile, which keeps the first `keep` of
// each. Once blocks reach 2^keep_bits, a merge drops the worse half.
kernel void sort_runs(RANKING, Source source, Divisor runs, idx run_bits, idx keep_bits, idx keep,
                      local Entry *tile, idx tile_size)
{
    const uint me = get_local_id(0), team = get_local_size(0), within_run = (1u << run_bits) - 1;
    const idx per_tile = tile_size >> run_bits, total = rows.count * runs.value;
    for (idx first = get_group_id(0) * per_tile; first < total;
         first += get_num_groups(0) * per_tile) {
        for (uint i = me; i < tile_size; i += team) {
            idx row = min(first + (i >> run_bits), total - 1);
            const idx run = split(&row, &runs);
            tile[i] = fetch(src, in, &rows, &order, &source, row,
                            (run << run_bits) + (i & within_run));
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint level = 1; level <= run_bits; level++) {
            const uint half_bits = min(level - 1, (uint)keep_bits);
            for (uint step = 0; step <= half_bits; step++) {
                // The first step folds a block's sorted halves together, and the rest sort that.
                const uint pair_bits = step && level > keep_bits ? half_bits - 1 : half_bits;
                const uint gap = 1u << (half_bits - step), pairs = tile_size >> level << pair_bits;
                for (uint pair = me; pair < pairs; pair += team) {
                    const uint block = pair >> pair_bits << level;
                    const uint within = pair & ((1u << pair_bits) - 1);
                    const uint low = block + 2 * within - (within & (gap - 1));
                    const uint high = step ? low + gap : low ^ (1u << (level - 1) | (gap - 1));
                    const Entry a = tile[low], b = tile[high];
                    if (beats(b, a)) tile[low] = b, tile[high] = a;
                }
                barrier(CLK_LOCAL_MEM_FENCE);
            }
        }
        for (uint i = me; i < per_tile << keep_bits; i += team) {
            const uint run = i >> keep_bits, place = i & ((1u << keep_bits) - 1);
            if (place < keep && first + run < total)
                PUT(tile[(run << run_bits) + place], first + run, place, keep);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
