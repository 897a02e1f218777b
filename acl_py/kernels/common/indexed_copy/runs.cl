// An indexed copy for CPUs.

#include "rows.cl"
#include "affinity.cl"

// The usual picks: neighbours in dst and in indices, from neighbours in src. This stops at an index
// that is negative or stray, and returns how many it has done.
INLINE idx pick_dense(global bits *restrict dst, global const bits *restrict src,
                      global const void *restrict indices, idx first, idx dtype, ulong size,
                      long length)
{
    long j = 0;
    _Pragma("unroll 4") for (; j < length; j++) {
        const long index = dtype == I32 ? ((global const int *)indices + first)[j]
                                        : ((global const long *)indices + first)[j];
        if ((ulong)index >= size) break;
        dst[j] = src[index];
    }
    return j;
}

// Each task takes a run of dst, a row at a time.
kernel void gather_runs(OPERAND_ARGUMENTS, Divisor length, idx count, AFFINITY)
{
    TAKE_TASK(task);
    const idx2 mine = share(count, task, get_global_size(0));
    const bool is_dense = row.step[DST] == 1 && row.step[SRC] == 0 && row.step[INDICES] == 1 &&
                          how.components == 1 && how.stride[0] == 1;
    for (idx i = mine.x, run; i < mine.y; i += run) {
        idx number = i;
        const idx column = split(&number, &length);
        const Offsets start = move_along(locate(&rows, number), &row, column);
        run = min(row.length - column, mine.y - i);
        if (row.step[INDICES]) {
#define DENSE(dtype) pick_dense(dst + start.of[DST], src + start.of[SRC], indices, \
                                start.of[INDICES], dtype, how.size[0], run)
            idx done = 0;
            if (is_dense && how.dtype == I32) done = DENSE(I32);
            if (is_dense && how.dtype == I64) done = DENSE(I64);
#define PICK(dtype, components) \
    for (idx j = done; j < run; j++) { \
        const Offsets at = move_along(start, &row, j); \
        const idx from = \
            find_target(indices, at.of[INDICES], &how, at.of[SRC], dtype, components); \
        dst[at.of[DST]] = from == STRAY ? 0 : src[from]; \
    }
            SPECIALISE(how, PICK)
            continue;
        }
        const idx to = start.of[DST];
        const idx from = find_target(indices, start.of[INDICES], &how, start.of[SRC], how.dtype,
                                     how.components);
        if (from != STRAY && row.step[DST] == 1 && row.step[SRC] == 1)
            for (size_t j = 0; j < run; j++) (dst + to)[j] = (src + from)[j];
        else
            for (idx j = 0; j < run; j++)
                dst[to + j * row.step[DST]] = from == STRAY ? 0 : src[from + j * row.step[SRC]];
    }
}
