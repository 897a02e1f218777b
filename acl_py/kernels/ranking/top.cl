// Sorted runs of a row's best entries, and the merging of runs.

#include "best.cl"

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

// Puts `entry` in place of the root of a heap whose root is its worst.
INLINE void sink(global Entry *heap, idx size, Entry entry)
{
    idx at = 0;
    for (idx child = 1; child < size; at = child, child = 2 * child + 1) {
        child += child + 1 < size && beats(heap[child], heap[child + 1]);
        if (!beats(entry, heap[child])) break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

#define SKIP 32  // elements that are passed over together if none can enter the heap

// A work-item takes `span` elements of a row through a heap of the best `keep`, and sorts that.
kernel void heap_runs(RANKING, Divisor runs, idx span, idx keep, global Entry *restrict heaps)
{
    const idx step = rows.step[SRC];
    FOR_EACH(run, rows.count * runs.value) {
        idx row = run;
        const idx first = split(&row, &runs) * span, end = min(first + span, rows.length);
        const idx start = locate(&rows.walk, row).of[SRC];
        global Entry *heap = heaps + run * keep;
        for (idx i = 0; i < keep; i++) heap[i] = NO_ENTRY;
        for (idx block = first; block < end; block += SKIP) {
            const idx count = min((idx)SKIP, end - block);
            const bits least = least_key(src, start + block * step, step, count, &order);
            if (!beats(make_entry(least, block), heap[0])) continue;
            for (idx p = block; p < block + count; p++) {
                const Entry entry = entry_of(src[start + p * step], p, &order);
                if (beats(entry, heap[0])) sink(heap, keep, entry);
            }
        }
        for (idx size = keep; size--;) {
            PUT(heap[0], run, size, keep);
            sink(heap, size, heap[size]);
        }
    }
}

INLINE Entry entry_at(global const Entry *run, idx length, idx i)
{
    return i < length ? run[i] : NO_ENTRY;
}

// Merges each row's `runs` of `length` in pairs, into `merged` runs of `keep`. A work-item bisects
// for where its `piece` of the result begins in the two.
kernel void merge_runs(RANKING, idx runs, idx length, Divisor merged, idx keep, Divisor pieces,
                       idx piece)
{
    FOR_EACH(item, rows.count * merged.value * pieces.value) {
        idx run = item;
        const idx first = split(&run, &pieces) * piece;
        idx row = run;
        const idx left_run = 2 * split(&row, &merged);
        global const Entry *left = in + (row * runs + left_run) * length, *right = left + length;
        const idx right_length = left_run + 1 < runs ? length : 0;
        idx taken = 0;
        for (idx most = min(first, length); taken < most;) {
            const idx middle = taken + (most - taken) / 2;
            const Entry rival = entry_at(right, right_length, first - 1 - middle);
            if (beats(rival, left[middle])) most = middle;
            else taken = middle + 1;
        }
        for (idx place = first; place < min(first + piece, keep); place++) {
            const Entry a = entry_at(left, length, taken);
            const Entry b = entry_at(right, right_length, place - taken);
            taken += !beats(b, a);
            PUT(better(a, b), run, place, keep);
        }
    }
}
