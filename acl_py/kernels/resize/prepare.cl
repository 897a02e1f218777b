// What comes before a pass: the extrapolated elements of dst, and the tables of its taps.
//
// The tables have the index and the weight of tap k of place p at `k * places + p`: first for the
// columns, and then for the rows. Nearest, for which KIND is not FLOAT, has no weights.

#include "strided.cl"
#include "math.cl"

kernel void fill(global bits *dst, Walk walk, idx count, ulong value)
{
    FOR_MINE(i, count) dst[locate(&walk, i).of[0]] = value;
}

// Place p has the coordinate `start + p * step`, in limbs of 32 bits, the lowest first.
typedef struct {
    idx start[LIMBS], step[LIMBS], size, places, taps;
    idx cubic, excludes, normalises;
} Filter;

#if KIND == FLOAT
INLINE number weight_at(number d, bool cubic, number a)
{
    if (d < 1) return cubic ? (d - 1) * (((a + 2) * d - 1) * d - 1) : 1 - d;
    return cubic && d < 2 ? a * (d - 1) * (d - 2) * (d - 2) : 0;
}
#endif

INLINE void write_table(global uint *indices, global number *weights, const Filter *filter,
                        number scale, number a)
{
    FOR_EACH(p, filter->places) {
        ulong carry = 0, fraction = 0;
        int whole = 0;
        UNROLL for (int limb = 0; limb < LIMBS; limb++) {
            fraction = fraction >> 32 | (ulong)(uint)whole << 32;
            carry += filter->start[limb] + (ulong)p * filter->step[limb];
            whole = (uint)carry;
            carry >>= 32;
        }
        const int before = (filter->taps - 1) / 2, last = filter->size - 1;
        number total = 0;
        IN_ORDER for (idx k = 0; k < filter->taps; k++) {
            const int m = k - before, at = whole + m, index = at < 0 ? 0 : at > last ? last : at;
            indices[k * filter->places + p] = index;
#if KIND == FLOAT
            const number t = (number)(fraction >> (64 - DIGITS)) * power_of_two(-DIGITS);
            const number weight = weight_at(absolute((number)m - t) * scale, filter->cubic, a);
            total += weights[k * filter->places + p] = filter->excludes && at != index ? 0 : weight;
#endif
        }
#if KIND == FLOAT
        for (idx k = 0; k < (filter->normalises && total != 0 ? filter->taps : 0); k++)
            weights[k * filter->places + p] = exact_divide(weights[k * filter->places + p], total);
#endif
    }
}

#if KIND == FLOAT
kernel void tabulate(global uint *indices, global number *weights, Filter columns, Filter rows,
                     number column_scale, number row_scale, number a)
{
    const idx first_row = columns.taps * columns.places;
    write_table(indices, weights, &columns, column_scale, a);
    write_table(indices + first_row, weights + first_row, &rows, row_scale, a);
}
#else
kernel void tabulate(global uint *indices, global number *weights, Filter columns, Filter rows)
{
    write_table(indices, weights, &columns, 0, 0);
    write_table(indices + columns.places, weights, &rows, 0, 0);
}
#endif
