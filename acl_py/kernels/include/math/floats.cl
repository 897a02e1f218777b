// The format of `number`, and exact steps on it. OpenCL has builtins for most of them, but pip's
// PoCL does not inline those, and a call stops a loop from being vectorised.

#if SIZE == 8
typedef ulong number_bits;
#define DIGITS 53
#define EXPONENT_BIAS 1023
#define bits_of as_ulong
#define number_of(x) as_double((ulong)(x))
#else
typedef uint number_bits;
#define DIGITS 24
#define EXPONENT_BIAS 127
#define bits_of as_uint
#define number_of(x) as_float((uint)(x))
#endif

#define LOWEST_EXPONENT (2 - EXPONENT_BIAS - DIGITS)
#define NUMBER_SIGN (~(~(number_bits)0 >> 1))

// For the exponent of a normal number.
INLINE number power_of_two(int exponent)
{
    return number_of(((number_bits)exponent + EXPONENT_BIAS) << (DIGITS - 1));
}

// In two steps, which reach both the subnormals and infinity.
INLINE number times_power_of_two(number x, int exponent)
{
    return x * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

INLINE number absolute(number x)
{
    return GPU ? fabs(x) : number_of(bits_of(x) & ~NUMBER_SIGN);
}

// `condition ? x : y`. NVIDIA's compiler would branch around the work on either.
INLINE number either(bool condition, number x, number y)
{
#if PTX && SIZE < 8
    asm("{.reg .pred p; setp.ne.u32 p, %2, 0; selp.f32 %0, %0, %1, p;}"
        : "+f"(x) : "f"(y), "r"((uint)condition));
    return x;
#else
    return condition ? x : y;
#endif
}

// NaN stays in both. A compiler may turn the choice into a maximum that gives either zero.
INLINE number positive_part(number x) { return absolute(x < 0 ? 0 : x); }
INLINE number capped(number x, number limit) { return x > limit ? limit : x; }

// These propagate NaN, and put -0 below +0. `fmin` does neither.
INLINE number maximum(number x, number y)
{
#if PTX >= 80 && SIZE < 8
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
#else
    return (x != x) | (x > y) | ((x == y) & (bits_of(y) >= NUMBER_SIGN)) ? x : y;
#endif
}
INLINE number minimum(number x, number y) { return -maximum(-x, -y); }

// x, negated if the sign bit of y is set.
INLINE number times_sign(number x, number y)
{
    return number_of(bits_of(x) ^ (bits_of(y) & NUMBER_SIGN));
}

// C's rint. From `whole` up every number is an integer, so the addition rounds.
INLINE number nearest_integer(number x)
{
    const number whole = power_of_two(DIGITS - 1), size = absolute(x);
    return size < whole ? times_sign(size + whole - whole, x) : x;
}

// The integer nearest to a product below 2^22, as both types.
typedef struct { number value; int integer; } RoundedProduct;

INLINE RoundedProduct round_product(number x, number y)
{
    const number shift = 3 * power_of_two(DIGITS - 2), shifted = multiply_add(x, y, shift);
    const RoundedProduct result = {shifted - shift, (int)(bits_of(shifted) - bits_of(shift))};
    return result;
}

// Of up to 33 terms. PoCL leaves a long loop rolled, and then does not vectorise its caller.
INLINE number horner(number x, constant number *terms, int count)
{
    number total = terms[0];
#define TERM(i) if (i < count) total = multiply_add(total, x, terms[i]);
#define FOUR_TERMS(i) TERM(i) TERM(i + 1) TERM(i + 2) TERM(i + 3)
    FOUR_TERMS(1) FOUR_TERMS(5) FOUR_TERMS(9) FOUR_TERMS(13)
    FOUR_TERMS(17) FOUR_TERMS(21) FOUR_TERMS(25) FOUR_TERMS(29)
#undef FOUR_TERMS
#undef TERM
    return total;
}
#define POLYNOMIAL(terms, x) horner(x, terms, sizeof(terms) / sizeof(number))

// start + x^3 P(x^2).
#define ODD_POLYNOMIAL(terms, x, start) multiply_add(x * x * x, POLYNOMIAL(terms, x * x), start)
