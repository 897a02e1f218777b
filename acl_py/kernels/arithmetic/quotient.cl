// Correctly rounded float division. OpenCL lets a float quotient be off by 2.5 units in the last
// place. Include this after arithmetic.cl; FLOAT64 says whether the device has doubles.

#if SIZE == 8
#define DIGITS 53
#define LOWEST_EXPONENT (-1074)
#define bits_of as_ulong
#define number_of as_double
#else
#define DIGITS 24
#define LOWEST_EXPONENT (-149)
#define bits_of as_uint
#define number_of(x) as_float((uint)(x))
#endif

// A positive, finite number as digits * 2^exponent, with the top one of DIGITS digits set.
typedef struct { ulong digits; int exponent; } Parts;

INLINE Parts parts_of(number x)
{
    const int above = max((int)(bits_of(x) >> (DIGITS - 1)) - 1, 0);
    const ulong digits = bits_of(x) - ((ulong)above << (DIGITS - 1));
    const int shift = clz(digits) - (64 - DIGITS);
    const Parts parts = {digits << shift, LOWEST_EXPONENT + above - shift};
    return parts;
}

// The number nearest to digits * 2^exponent, with ties to even. `digits` is from 1 to 2^62.
INLINE number nearest(ulong digits, int exponent)
{
    const int excess = max(64 - DIGITS - (int)clz(digits), LOWEST_EXPONENT - exponent);
    if (excess > 63) return 0;
    if (excess <= 0) digits <<= -excess;
    else digits = (digits + (1ul << (excess - 1)) - 1 + (digits >> excess & 1)) >> excess;
    const ulong above = exponent + excess - LOWEST_EXPONENT;
    return number_of(min((above << (DIGITS - 1)) + digits, (ulong)bits_of((number)INFINITY)));
}

#if SIZE == 8
INLINE number quotient(number x, number y) { return x / y; }
#elif PTX
INLINE number quotient(number x, number y)
{
    float result;
    asm("div.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
    return result;
}
#elif FLOAT64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// A double holds over twice a float's digits, so rounding twice equals rounding once.
INLINE number quotient(number x, number y) { return (double)x / (double)y; }
#else
INLINE number quotient(number x, number y)
{
    if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y)) return x / y;
    const Parts top = parts_of(fabs(x)), bottom = parts_of(fabs(y));
    const ulong digits = (top.digits << 32) / bottom.digits;
    const bool inexact = digits * bottom.digits != top.digits << 32;
    const number size = nearest(digits | inexact, top.exponent - bottom.exponent - 32);
    return (x < 0) != (y < 0) ? -size : size;
}
#endif
