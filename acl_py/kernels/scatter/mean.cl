// The tally of a mean. Integers are summed exactly, and floats in index order as `number`.

#if KIND == FLOAT
#include "arithmetic/quotient.cl"

// The mean of finite numbers is finite, so where `sum` overflows `shrunk` stands in for it.
#define SHRINK ((number)0x1p-64f)
typedef struct { number sum, shrunk; idx count; } Tally;

INLINE Tally begin_tally(bits old)
{
    const Tally tally = {to_number(old), to_number(old) * SHRINK, 1};
    return tally;
}

INLINE Tally add_to_tally(Tally tally, bits update)
{
    tally.sum += to_number(update), tally.shrunk += to_number(update) * SHRINK, tally.count++;
    return tally;
}

INLINE bits end_tally(Tally tally)
{
    if (SIZE == 2 || isfinite(tally.sum)) return to_bits(quotient(tally.sum, tally.count));
    const bits mean = to_bits(quotient(tally.shrunk, tally.count) * (number)0x1p64f);
    const bool rounded_past_the_largest =
        isfinite(tally.shrunk) && (mean & ~SIGN_BIT) == INFINITY_BITS;
    return mean - rounded_past_the_largest;
}

#else
// `ordered` adds a constant that makes every term unsigned, so that truncating is flooring.
typedef struct { ulong low, high; idx count; } Tally;

INLINE Tally begin_tally(bits old)
{
    const Tally tally = {ordered(old), 0, 1};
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
