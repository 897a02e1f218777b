// For a few updates to a line. Each has a work-item, and the first for an element applies them all.

#include "../include/along_axis.cl"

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
