// OPERATION is one of those below, and FLOAT64 says whether the device has doubles.

#include "arithmetic.cl"

#define AND 1
#define OR 2
#define ADD 3
#define SUBTRACT 4
#define MULTIPLY 5
#define DIVIDE 6
#define FLOOR_DIVIDE 7
#define REMAINDER 8
#define FMOD 9

#if OPERATION >= DIVIDE && KIND == FLOAT
#include "float_division.cl"
#elif OPERATION >= DIVIDE
// Magnitudes are divided, unsigned, so that nothing can trap and the lowest value over -1 wraps.
INLINE number division(number x, number y)
{
    const bool x_negative = KIND == SIGNED && x & SIGN_BIT;
    const bool y_negative = KIND == SIGNED && y & SIGN_BIT, opposite = x_negative != y_negative;
    const number top = (bits)(x_negative ? -x : x), bottom = (bits)(y_negative ? -y : y);
    const number times = top / max(bottom, (number)1), over = top - times * bottom;
    const number quotient = opposite ? -times : times, rest = x_negative ? -over : over;
    const bool above_floor = opposite && over;
    if (y == 0) return 0;
    if (OPERATION == DIVIDE) return quotient;
    if (OPERATION == FLOOR_DIVIDE) return quotient - above_floor;
    return OPERATION == REMAINDER && above_floor ? rest + y : rest;
}
#endif

INLINE ulong apply(ulong a, ulong b, ulong c)
{
    const number x = to_number(a), y = to_number(b);
#if OPERATION == AND
    return (x != 0) & (y != 0);
#elif OPERATION == OR
    return (x | y) != 0;
#elif OPERATION == ADD
    return to_bits(x + y);
#elif OPERATION == SUBTRACT
    return to_bits(x - y);
#elif OPERATION == MULTIPLY
    return to_bits(x * y);
#else
    return to_bits(division(x, y));
#endif
}

#if OPERATION <= OR
// Four bools at a time: adding 0x7f carries into a byte's top bit if any lower one is set.
INLINE uint truths(uint x) { return (((x & 0x7f7f7f7f) + 0x7f7f7f7f) | x) >> 7 & 0x01010101; }
INLINE uint connect(uint x, uint y)
{
    return OPERATION == AND ? truths(x) & truths(y) : truths(x | y);
}
#define APPLY_WORD(x, w) connect(x[1].word[w], x[2].word[w])
#endif

#include "elementwise/loops.cl"
