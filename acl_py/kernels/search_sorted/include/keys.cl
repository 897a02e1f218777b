// What all searches share: the order of elements, bisection, and writing a position.

#include "element.cl"

// A walk's operands.
#define DST 0
#define VALUES 1

// Keys are unsigned, and compare as NumPy sorts: the zeros are equal, and every NaN is last.
#if SIZE == 8
typedef ulong key;
#else
typedef uint key;
#endif

INLINE key key_of(bits x)
{
#if KIND == FLOAT && SIZE == 4 && PTX >= 80
    // The sum turns -0 into +0, and the maximum turns each NaN into the one whose key is all ones.
    asm("add.rn.f32 %0, %0, 0f00000000; max.NaN.f32 %0, %0, 0fff800000;" : "+r"(x));
    return x ^ ((int)x >> 31 | SIGN_BIT);
#elif KIND == FLOAT
    const bits magnitude = x & ~SIGN_BIT;
    const bits number = x & SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
    return is_nan(x) ? SIGN_BIT + INFINITY_BITS + 1 : number;
#else
    return BOOL ? x != 0 : ordered(x);
#endif
}

// A position is the number of keys below the value's bound, so one search serves both sides.
INLINE key bound_of(bits value, idx right) { return key_of(value) + (key)right; }

// Only the bound of a key of all ones wraps around: the largest integer's, or with PTX a NaN's.
INLINE bool is_past_all(key bound, idx right)
{
    return (KIND != FLOAT || PTX) && SIZE >= 4 && right && bound == 0;
}

// One step of bisection, in a row whose elements are `step` apart from offset `start`. The position
// lay from `below` to `below + left`, and now lies from the result to that plus `left / 2`.
INLINE idx halve(global const bits *sequence, idx start, idx step, idx below, idx left, key bound)
{
    const idx is_below = key_of(sequence[start + (below + left / 2) * step]) < bound;
    return below + (-is_below & (left - left / 2));
}

// How many of `length` elements are below `bound`.
INLINE idx bisect(global const bits *sequence, idx start, idx step, idx length, key bound)
{
    idx below = 0;
    for (idx left = length; left; left /= 2)
        below = halve(sequence, start, step, below, left, bound);
    return below;
}

// dst's dtype is a run-time argument, which halves the number of programs.
INLINE void put(global void *dst, idx at, idx position, idx int64)
{
    if (int64) ((global ulong *)dst)[at] = position;
    else ((global uint *)dst)[at] = position;
}
