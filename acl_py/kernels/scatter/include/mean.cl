// The tally of a mean. Integers are summed exactly, and floats in index order as `number`.
// dst's own value is the first term if INCLUDE_SELF is 1.

#if KIND == FLOAT
#include "math.cl"

// The mean of finite numbers is finite, so where `sum` overflows `shrunk` stands in for it.
#define SHRINK ((number)0x1p-64f)
typedef struct { number sum, shrunk; idx count; } Tally;

INLINE Tally begin_tally(bits old)
{
    const number first = to_number(INCLUDE_SELF ? old : 0);
    const Tally tally = {first, first * SHRINK, INCLUDE_SELF};
    return tally;
}

INLINE Tally add_to_tally(Tally tally, bits update)
{
    tally.sum += to_number(update), tally.shrunk += to_number(update) * SHRINK, tally.count++;
    return tally;
}

INLINE bits end_tally(Tally tally)
{
    if (SIZE == 2 || isfinite(tally.sum))
        return one_nan(to_bits(exact_divide(tally.sum, tally.count)));
    const bits mean = to_bits(exact_divide(tally.shrunk, tally.count) * (number)0x1p64f);
    const bool rounded_past_the_largest =
        isfinite(tally.shrunk) && (mean & ~SIGN_BIT) == INFINITY_BITS;
    return one_nan(mean - rounded_past_the_largest);
}

#else
// `ordered` adds a constant that makes every term unsigned, so that truncating is flooring.
typedef struct { ulong low, high; idx count; } Tally;

INLINE Tally begin_tally(bits old)
{
    const Tally tally = {INCLUDE_SELF ? ordered(old) : 0, 0, INCLUDE_SELF};
    return tally;
}

INLINE Tally add_to_tally(Tally tally, bits update)
{
    tally.low += ordered(update), tally.high += tally.low < ordered(update), tally.count++;
    return tally;
}

INLINE bits end_tally(Tally tally)
{
    if (!tally.high) return ordered(tally.low / tally.count);
    // Long division: `high` is the remainder, and the quotient's bits take the place of `low`'s.
    for (int bit = 0; bit < 64; bit++) {
        tally.high = tally.high << 1 | tally.low >> 63;
        const bool fits = tally.high >= tally.count;
        tally.high -= fits ? tally.count : 0;
        tally.low = tally.low << 1 | fits;
    }
    return ordered(tally.low);
}
#endif
