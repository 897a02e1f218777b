// Sorted runs of a row's best entries by heaps, and the merging of runs.

#include "entries.cl"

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
// for where its `segment` of the result begins in the two.
kernel void merge_runs(RANKING, idx runs, idx length, Divisor merged, idx keep, Divisor segments,
                       idx segment)
{
    FOR_EACH(item, rows.count * merged.value * segments.value) {
        idx run = item;
        const idx first = split(&run, &segments) * segment;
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
        for (idx place = first; place < min(first + segment, keep); place++) {
            const Entry a = entry_at(left, length, taken);
            const Entry b = entry_at(right, right_length, place - taken);
            taken += !beats(b, a);
            PUT(better(a, b), run, place, keep);
        }
    }
}
