// Correctly rounded division and square root. OpenCL requires that of doubles, and the CPU runtimes
// give it for floats too. A GPU's float may be off by 3 units in the last place.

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

#ifndef INTEGER_DIVISION  // set where the probe found that the ways below fail
#define INTEGER_DIVISION 0
#endif

#if SIZE == 8 || !(GPU || INTEGER_DIVISION)
INLINE number exact_divide(number x, number y) { return x / y; }
INLINE number exact_sqrt(number x)
{
#if !CLANG_BUILTINS
    return sqrt(x);
#elif SIZE == 8
    return __builtin_sqrt(x);
#else
    return __builtin_sqrtf(x);
#endif
}

#elif PTX && !INTEGER_DIVISION
INLINE number exact_divide(number x, number y)
{
    float result;
    asm("div.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(x), "f"(y));
    return result;
}
INLINE number exact_sqrt(number x)
{
    float result;
    asm("sqrt.rn.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

#else
// Of positive, finite numbers.
static number divide_digits(number x, number y)
{
    const Parts top = parts_of(x), bottom = parts_of(y);
    const ulong digits = (top.digits << 32) / bottom.digits;
    const bool inexact = digits * bottom.digits != top.digits << 32;
    return nearest(digits | inexact, top.exponent - bottom.exponent - 32);
}

// A Newton step leaves one of the two floats around the quotient, and their remainders, which fma
// gives exactly, say which is nearer. The operands must be too moderate for those to underflow.
INLINE number correct_quotient(number rough, number x, number y)
{
    const number near = multiply_add(multiply_add(-rough, y, x), 1 / y, rough);
    const number rest = multiply_add(-near, y, x);
    const number other = number_of(bits_of(near) + (rest < 0 ? -1 : 1));
    return fabs(multiply_add(-other, y, x)) < fabs(rest) ? other : near;
}

INLINE number exact_divide(number x, number y)
{
    if (x == 0 || y == 0 || !isfinite(x) || !isfinite(y)) return x / y;
    const number top = fabs(x), bottom = fabs(y);
    const bool moderate =
        !INTEGER_DIVISION && fmin(top, bottom) > 0x1p-60f && fmax(top, bottom) < 0x1p60f;
    const number size =
        moderate ? correct_quotient(top / bottom, top, bottom) : divide_digits(top, bottom);
    return (x < 0) != (y < 0) ? -size : size;
}

// A Newton step, and then Tuckerman's test: s is the root if below * s < x <= s * above.
INLINE number correct_root(number rough, number x)
{
    const number near = multiply_add(multiply_add(-rough, rough, x), 0.5f / rough, rough);
    const number below = number_of(bits_of(near) - 1), above = number_of(bits_of(near) + 1);
    if (multiply_add(-near, above, x) > 0) return above;
    return multiply_add(-near, below, x) > 0 ? near : below;
}

INLINE number exact_sqrt(number x)
{
    if (!(x > 0 && x < INFINITY)) return x < 0 ? NAN : x;
    const bool tiny = x < 0x1p-60f;
    const number scaled = tiny ? x * 0x1p96f : x;
    return correct_root(sqrt(scaled), scaled) * (tiny ? 0x1p-48f : 1);
}
#endif
