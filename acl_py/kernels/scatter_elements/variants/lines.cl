// For CPUs: each task takes some lines through their indices in order.

#include "../include/along_axis.cl"
#include "affinity.cl"

// The usual line: its elements are neighbours in each operand. This stops at an index that
// is negative or stray, and returns how many it has applied.
INLINE idx apply_dense(global bits *restrict dst, global const bits *restrict updates,
                       global const void *restrict indices, idx first, idx dtype, ulong size,
                       long length)
{
    long i = 0;
    for (; i < length; i++) {
        const long index = dtype == I32 ? ((global const int *)indices + first)[i]
                                        : ((global const long *)indices + first)[i];
        if ((ulong)index >= size) break;
        combine_into(dst + index, updates[i]);
    }
    return i;
}

kernel void apply_lines(LINES, idx length, AFFINITY)
{
    TAKE_TASK(task);
    const idx2 mine = share(count, task, get_global_size(0));
    const bool is_dense = updates_step == 1 && indices_step == 1 && how.stride[0] == 1;
    for (idx line = mine.x; line < mine.y; line++) {
        const Offsets start = locate(&lines, line);
#define DENSE(dtype) apply_dense(dst + start.of[OF_DST], updates + start.of[OF_UPDATES], indices, \
                                 start.of[OF_INDICES], dtype, how.size[0], length)
        idx done = 0;
        if (is_dense && how.dtype == I32) done = DENSE(I32);
        if (is_dense && how.dtype == I64) done = DENSE(I64);
#define APPLY(dtype) \
    for (idx i = done; i < length; i++) { \
        const idx target = TARGET(i, dtype); \
        if (target != STRAY) combine_into(dst + target, UPDATE_AT(i)); \
    }
        FOR_INDEX_DTYPE(APPLY)
    }
}

#define STRIP 256  // lines that go through the axis together, so that memory is read in order

// For lines that begin at neighbouring addresses of each operand, in runs of `side_by_side`.
kernel void apply_strips(LINES, idx length, idx side_by_side, AFFINITY)
{
    TAKE_TASK(task);
    const idx2 mine = share(count, task, get_global_size(0));
    for (idx line = mine.x, width; line < mine.y; line += width) {
        const Offsets start = locate(&lines, line);
        width = min(min((idx)STRIP, side_by_side - line % side_by_side), mine.y - line);
#define ACROSS(dtype) \
    for (idx i = 0; i < length; i++) { \
        const idx at = start.of[OF_INDICES] + i * indices_step; \
        global const bits *slice = &UPDATE_AT(i); \
        for (idx c = 0; c < width; c++) { \
            const idx target = find_target(indices, at + c, &how, start.of[OF_DST] + c, dtype, 1); \
            if (target != STRAY) combine_into(dst + target, slice[c]); \
        } \
    }
        FOR_INDEX_DTYPE(ACROSS)
    }
}
