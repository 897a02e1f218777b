// An update stays on its own line along the axis, so lines share nothing and need no atomics.

#define OPERANDS 3
#include "scatter/reduce.cl"
#include "indices.cl"

enum { OF_UPDATES, OF_INDICES, OF_DST };

// A work-item takes one line through its indices in order, with BATCH of them in flight.
kernel void apply_lines(global const bits *restrict updates, global const void *restrict indices,
                        global bits *restrict dst, Walk lines, idx count, Indexing how, idx length,
                        idx updates_step, idx indices_step)
{
#if GPU
    FOR_EACH(line, count) {
#else
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    for (idx line = mine.x; line < mine.y; line++) {
#endif
        const Offsets start = locate(&lines, line);
        for (idx first = 0; first < length; first += BATCH) {
            idx at[BATCH], target[BATCH];
            bits update[BATCH];
            UNROLL for (int b = 0; b < BATCH; b++) {
                const idx i = min(first + b, length - 1);
                at[b] = start.of[OF_INDICES] + i * indices_step;
                update[b] = updates[start.of[OF_UPDATES] + i * updates_step];
            }
            find_targets(indices, at, &how, start.of[OF_DST], target);
            UNROLL for (int b = 0; b < BATCH; b++)
                if (first + b < length && target[b] != STRAY)
                    dst[target[b]] = combine(dst[target[b]], update[b]);
        }
    }
}
