// An update stays on its own line along the axis, so lines share nothing and need no atomics.

#define OPERANDS 3
#include "scatter/reduce.cl"
#include "indices.cl"

enum { OF_UPDATES, OF_INDICES, OF_DST };

#define LINES global const bits *restrict updates, global const void *restrict indices, \
    global bits *restrict dst, Walk lines, idx count, Indexing how, idx updates_step, \
    idx indices_step
#define TARGET(i, dtype) \
    find_target(indices, start.of[OF_INDICES] + (i) * indices_step, &how, start.of[OF_DST], \
                dtype, 1)
#define UPDATE_AT(i) updates[start.of[OF_UPDATES] + (i) * updates_step]
#define FOR_INDEX_DTYPE(loop) \
    if (how.dtype == I32) { loop(I32) } else if (how.dtype == I64) { loop(I64) } \
    else { loop(how.dtype) }

// For a few updates to a line. Each has a work-item, and the first for an element applies them all.
kernel void apply_few(LINES, Divisor length, Divisor line_count, idx across)
{
    FOR_EACH(item, count * length.value) {
        idx line = item, mine = item;
        if (across) line = split(&mine, &line_count);
        else mine = split(&line, &length);
        const Offsets start = locate(&lines, line);
        const bits update = UPDATE_AT(mine);
        const idx target = TARGET(mine, how.dtype);
        uint same = 0;  // a bit for each update of this element
#define COMPARE(dtype) \
    for (uint i = 0; i < length.value; i++) same |= (uint)(TARGET(i, dtype) == target) << i;
        FOR_INDEX_DTYPE(COMPARE)
        if (target == STRAY || same & ((1u << mine) - 1)) continue;
        Tally tally = add_to_tally(begin_tally(dst[target]), update);
        for (uint later = same >> mine >> 1, i = mine + 1; later; later >>= 1, i++)
            if (later & 1) tally = add_to_tally(tally, UPDATE_AT(i));
        dst[target] = end_tally(tally);
    }
}

#if REDUCTION != MEAN
// For CPUs: each task takes some lines through their indices in order.
kernel void apply_lines(LINES, idx length)
{
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    for (idx line = mine.x; line < mine.y; line++) {
        const Offsets start = locate(&lines, line);
#define APPLY(dtype) \
    for (idx i = 0; i < length; i++) { \
        const idx target = TARGET(i, dtype); \
        if (target != STRAY) dst[target] = combine(dst[target], UPDATE_AT(i)); \
    }
        FOR_INDEX_DTYPE(APPLY)
    }
}
#endif
