// OPERATION is one of those below.

#include "element.cl"

#define AND 1
#define OR 2
#define XOR 3
#define MINIMUM 4
#define MAXIMUM 5
#define BITWISE_AND 6
#define BITWISE_OR 7
#define BITWISE_XOR 8
#define LEFT_SHIFT 9
#define RIGHT_SHIFT 10
#define ADD 11
#define SUBTRACT 12
#define MULTIPLY 13
#define PRELU 14
#define POWER 15
#define DIVIDE 16
#define FLOOR_DIVIDE 17
#define REMAINDER 18
#define FMOD 19

#if OPERATION < ADD
// These look only at bits, and so need no float arithmetic of the device.
INLINE ulong apply(ulong a, ulong b, ulong c)
{
    const bits x = a, y = b;
#if OPERATION == AND
    return (x != 0) & (y != 0);
#elif OPERATION == OR
    return (x | y) != 0;
#elif OPERATION == XOR
    return (x != 0) ^ (y != 0);
#elif OPERATION == MINIMUM || OPERATION == MAXIMUM
    const bits chosen = (ordered(x) < ordered(y)) == (OPERATION == MINIMUM) ? x : y;
    return is_nan(x) | is_nan(y) ? QUIET_NAN : chosen;
#elif OPERATION == BITWISE_AND
    return x & y;
#elif OPERATION == BITWISE_OR
    return x | y;
#elif OPERATION == BITWISE_XOR
    return x ^ y;
#elif OPERATION == LEFT_SHIFT
    return y < 8 * SIZE ? (bits)(x << y) : 0;
#else
    const bits sign = KIND == SIGNED && x & SIGN_BIT ? ALL_BITS : 0;
    return (bits)((y < 8 * SIZE ? (x ^ sign) >> y : 0) ^ sign);
#endif
}

#else
#include "math.cl"

#if OPERATION == POWER && KIND == FLOAT
#define power exact_pow
#define LONG_CHAIN 1
#elif OPERATION == POWER
INLINE number power(number x, number y)
{
    if (KIND == SIGNED && y & SIGN_BIT && x != 1 && x != ALL_BITS) return 0;
    number product = 1;
    for (; y; y >>= 1, x *= x) product *= y & 1 ? x : 1;
    return product;
}
#elif OPERATION >= DIVIDE && KIND == FLOAT
#include "float_division.cl"
#elif OPERATION >= DIVIDE
#if defined(POCL_DEVICE_ADDRESS_BITS) && !GPU && SIZE <= 4 && defined(cl_khr_fp64)
// PoCL divides doubles in vectors, but integers one by one. Rounding cannot reach the next integer.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define QUOTIENT(x, y) (number)((double)(x) / ((y) ? (y) : 1))
#else
#define QUOTIENT(x, y) x / max(y, (number)1)
#endif

// Magnitudes are divided, unsigned, so that nothing can trap and the lowest value over -1 wraps.
INLINE number division(number x, number y)
{
    const bool x_negative = KIND == SIGNED && x & SIGN_BIT;
    const bool y_negative = KIND == SIGNED && y & SIGN_BIT, opposite = x_negative != y_negative;
    const number top = (bits)(x_negative ? -x : x), bottom = (bits)(y_negative ? -y : y);
    const number times = QUOTIENT(top, bottom), over = top - times * bottom;
    const number quotient = opposite ? -times : times, rest = x_negative ? -over : over;
    const bool above_floor = opposite && over;
    if (y == 0) return 0;
    if (OPERATION == DIVIDE) return quotient;
    if (OPERATION == FLOOR_DIVIDE) return quotient - above_floor;
    return OPERATION == REMAINDER && above_floor ? rest + y : rest;
}
#endif

INLINE number calculate(number x, number y)
{
#if OPERATION == ADD
    return x + y;
#elif OPERATION == SUBTRACT
    return x - y;
#elif OPERATION == MULTIPLY
    return x * y;
#elif OPERATION == PRELU && KIND == FLOAT
    return x < 0 ? x * y : x;
#elif OPERATION == PRELU
    return KIND == SIGNED && x & SIGN_BIT ? x * y : x;
#elif OPERATION == POWER
    return power(x, y);
#else
    return division(x, y);
#endif
}

INLINE ulong apply(ulong a, ulong b, ulong c)
{
    return one_nan(to_bits(calculate(to_number(a), to_number(b))));
}

#if KIND == FLOAT && SIZE == 2 && (OPERATION <= PRELU || (OPERATION == DIVIDE && !INTEGER_DIVISION))
#define APPLY_FLOATS(x, y) \
    (OPERATION == ADD ? x + y : OPERATION == SUBTRACT ? x - y : OPERATION == MULTIPLY ? x * y \
     : OPERATION == DIVIDE ? x / y : as_uint8(x) > 0x80000000 ? x * y : x)
#endif
#endif

#if OPERATION <= XOR
// Four bools at a time: adding 0x7f carries into a byte's top bit if any lower one is set.
INLINE uint truths(uint x) { return (((x & 0x7f7f7f7f) + 0x7f7f7f7f) | x) >> 7 & 0x01010101; }
INLINE uint connect(uint x, uint y)
{
    if (OPERATION == XOR) return truths(x) ^ truths(y);
    return OPERATION == AND ? truths(x) & truths(y) : truths(x | y);
}
#define APPLY_WORD(x, w) connect(x[1].word[w], x[2].word[w])
#endif

#include "elementwise/loops.cl"
