// OPERATION is one of those below. Up to SIGN they work on bits, and so need no float64.

#include "element.cl"

#define KEEP 1
#define IS_ZERO 2
#define IS_NOT_ZERO 3
#define INVERT 4
#define ISNAN 5
#define ISINF 6
#define ABS 7
#define NEGATIVE 8
#define SIGN 9
#define RECIPROCAL 10
#define FLOOR 11
#define CEIL 12
#define RINT 13
#define SQRT 14
#define RSQRT 15
#define EXP 16
#define EXPM1 17
#define LOG 18
#define LOG1P 19
#define SIN 20
#define COS 21
#define ARCTAN 22
#define TANH 23
#define ERF 24

#define LONG_CHAIN (OPERATION >= EXP)

#if KIND != FLOAT
INLINE bits unary(bits x)
{
    const bool negative = KIND == SIGNED && x & SIGN_BIT;
    if (OPERATION == IS_ZERO) return x == 0;
    if (OPERATION == IS_NOT_ZERO) return x != 0;
    if (OPERATION == INVERT) return ~x;
    if (OPERATION == ISNAN || OPERATION == ISINF) return 0;
    if (OPERATION == NEGATIVE || (OPERATION == ABS && negative)) return -x;
    if (OPERATION == SIGN) return negative ? ALL_BITS : x != 0;
    if (OPERATION == RECIPROCAL) return x == 1 || (negative && x == ALL_BITS) ? x : 0;
    return x;
}

#elif OPERATION <= SIGN
INLINE bits unary(bits x)
{
    const bits size = x & ~SIGN_BIT, one = INFINITY_BITS >> 1 & INFINITY_BITS;
    if (OPERATION == ISNAN) return is_nan(x);
    if (OPERATION == ISINF) return size == INFINITY_BITS;
    if (OPERATION == SIGN) return is_nan(x) ? QUIET_NAN : size ? (x & SIGN_BIT) | one : 0;
    return is_nan(x) ? QUIET_NAN : OPERATION == ABS ? size : x ^ SIGN_BIT;
}

#else
#include "math.cl"
#include "math/sigmoids.cl"
#include "trigonometry.cl"

INLINE number round_down(number x)
{
    const number near = nearest_integer(x);
    return near > x ? near - 1 : near;
}

INLINE number evaluate(number x)
{
#if OPERATION == RECIPROCAL
    return exact_divide(1, x);
#elif OPERATION == FLOOR
    return round_down(x);
#elif OPERATION == CEIL
    return -round_down(-x);
#elif OPERATION == RINT
    return nearest_integer(x);
#elif OPERATION == SQRT
    return exact_sqrt(x);
#elif OPERATION == RSQRT
    return exact_divide(1, exact_sqrt(x));
#elif OPERATION == EXP
    return exact_exp(x);
#elif OPERATION == EXPM1
    return exact_expm1(x);
#elif OPERATION == LOG
    return exact_log(x);
#elif OPERATION == LOG1P
    return exact_log1p(x);
#elif OPERATION == SIN || OPERATION == COS
#define APPLY_USUAL(a, b) one_nan(to_bits(sin_or_cos(to_number(a), OPERATION == COS, false)))
#define IS_UNUSUAL(a, b) is_huge_angle(to_number(a))
    return sin_or_cos(x, OPERATION == COS, true);
#elif OPERATION == ARCTAN
    return exact_atan(x);
#elif OPERATION == TANH
    return exact_tanh(x);
#else
    return exact_erf(x);
#endif
}

INLINE bits unary(bits x) { return one_nan(to_bits(evaluate(to_number(x)))); }
#endif

INLINE ulong apply(ulong a, ulong b, ulong c) { return unary(a); }

#include "elementwise/loops.cl"
