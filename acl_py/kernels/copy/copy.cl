// A cast from SIZE and KIND to TO_KIND, which may also be BOOL. FROM_BOOL marks a bool source.

#include "arithmetic.cl"

#define BOOL 4
#define FILLS 1

#if TO_KIND == FLOAT && SIZE_0 == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#if KIND == FLOAT
#define value_of to_number
#elif KIND == SIGNED && SIZE == 8
INLINE long value_of(bits x) { return x; }
#elif KIND == SIGNED
INLINE int value_of(bits x) { return (uint)(x ^ SIGN_BIT) - SIGN_BIT; }
#else
INLINE bits value_of(bits x) { return FROM_BOOL ? x != 0 : x; }
#endif

#if TO_KIND == SIGNED && SIZE_0 == 8
typedef long whole;
#elif SIZE_0 == 8
typedef ulong whole;
#elif TO_KIND == UNSIGNED && SIZE_0 == 4
typedef uint whole;
#else
typedef int whole;
#endif

INLINE ulong cast(bits x)
{
#if TO_KIND == BOOL
    return (KIND == FLOAT ? (bits)(x & ~SIGN_BIT) : x) != 0;
#elif TO_KIND == FLOAT && SIZE_0 == 8
    return as_ulong((double)value_of(x));
#elif TO_KIND == FLOAT && SIZE_0 == 4
    return as_uint((float)value_of(x));
#elif TO_KIND == FLOAT && KIND == FLOAT && SIZE == 8
    // Cut to a float's digits, and keep in the last one whether anything was cut. Then the
    // conversion to float is exact, and only the one to half rounds.
    const ulong cut = (1ul << 29) - 1;
    return round_to_half((float)as_double((x | ((x & cut) + cut)) & ~cut));
#elif TO_KIND == FLOAT
    return round_to_half((float)value_of(x));  // an integer that a float rounds is beyond any half
#elif KIND == FLOAT
    const ulong top = ~0ul >> (64 - 8 * SIZE_0 + (TO_KIND == SIGNED));
    const number value = value_of(x), beyond = (number)(top / 2 + 1) * 2;
    const number lowest = TO_KIND == SIGNED ? -beyond : 0;
    const whole inside = value > lowest && value < beyond ? value : 0;
    const whole bottom = TO_KIND == SIGNED ? ~top : 0;
    return value >= beyond ? (whole)top : value <= lowest ? bottom : inside;
#else
    return value_of(x);
#endif
}

INLINE ulong apply(ulong a, ulong b, ulong c)
{
    const ulong result = cast(a);
    return TO_KIND == FLOAT && is_nan(a) ? QUIET_NAN_OF(SIZE_0) : result;
}

#if KIND == FLOAT && TO_KIND == FLOAT && SIZE + SIZE_0 == 6
#define APPLY_FLOATS(x, y) (x)
#endif

#include "elementwise/loops.cl"
