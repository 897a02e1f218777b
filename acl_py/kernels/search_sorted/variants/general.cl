#define OPERANDS 3
#include "../include/keys.cl"

#define ROW 2  // the start of the row that serves a value

kernel void general(global const bits *sequence, global const bits *values, global void *dst,
                    idx length, idx step, idx right, idx int64, Walk walk, idx count)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        const key bound = bound_of(values[at.of[VALUES]], right);
        const idx below = bisect(sequence, at.of[ROW], step, length, bound);
        put(dst, at.of[DST], is_past_all(bound, right) ? length : below, int64);
    }
}
