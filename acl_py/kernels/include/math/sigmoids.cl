// The S-shaped functions, and the activations that are built on them. Include this after math.cl.
// unary/reference.py and common/activations.py have their references.

INLINE number exact_tanh(number x)
{
    const number size = absolute(x);
    const number far = 1 - exact_divide(2, exact_exp(2 * size) + 1);
    return times_sign(size < 0.75f ? ODD_POLYNOMIAL(TANH_TERMS, size, size) : far, x);
}

INLINE number exact_erf(number x)
{
    const number size = capped(absolute(x), SIZE == 8 ? 6 : 4);
    const number near = multiply_add(size, POLYNOMIAL(ERF_TERMS, size * size), size);
    const number far = 1 - exact_exp(multiply_add(-size, size, POLYNOMIAL(ERFC_TERMS, size - 1)));
    return times_sign(either(size < 1, near, far), x);
}

// Far to the left, each of the rest is a factor times an exponential. That keeps its relative
// accuracy if the exponent has two words, and the power of two is applied last. Arguments are
// limited to where the tail has rounded to 0.

// x 2^exponent, rounded once, for an exponent that is not positive and a moderate x.
INLINE number shrink(number x, int exponent)
{
    return x * power_of_two(exponent + 96) * 0x1p-96f;
}

// factor * sigmoid(z), given |z| and its sign.
INLINE number times_sigmoid(number factor, DoubleWord size, bool negative)
{
    const Exponential e = exp_of_words(double_word(-size.high, -size.low));
    const number excess = e.head + e.tail, unit = power_of_two(e.exponent < -60 ? -60 : e.exponent);
    const number sum = multiply_add(1 + excess, unit, 1);
    const number ratio = exact_divide(multiply_add(factor, negative ? excess : 0, factor), sum);
    return negative ? shrink(ratio, e.exponent) : ratio;
}

#define SIGMOID_LIMIT (SIZE == 8 ? 760 : 112)

INLINE number exact_sigmoid(number x)
{
    return times_sigmoid(1, double_word(capped(absolute(x), SIGMOID_LIMIT), 0), x < 0);
}

INLINE number exact_silu(number x)
{
    const number size = capped(absolute(x), SIGMOID_LIMIT);
    const number product = times_sigmoid(size, double_word(size, 0), x < 0);
    return x > size ? x : times_sign(product, x);
}

// (1 + tanh(y)) / 2 is sigmoid(2 y).
INLINE number exact_gelu_tanh(number x)
{
    const number size = capped(absolute(x), SIZE == 8 ? 21.75f : 11);
    const DoubleWord cubic =
        multiply_words(two_product(size, size), double_word(GELU_CUBIC[0], GELU_CUBIC[1]));
    const DoubleWord slope = add_words(double_word(GELU_LINEAR[0], GELU_LINEAR[1]), cubic);
    const number product = times_sigmoid(size, scale_words(slope, size), x < 0);
    return x > size ? x : times_sign(product, x);
}

// As exact_divide, for gelu's operands. PTX's division takes these steps too, but first asks
// whether an operand is extreme, and that branch keeps neighbouring elements from overlapping.
INLINE number moderate_quotient(number x, number y)
{
#if PTX && SIZE < 8 && !INTEGER_DIVISION
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(y));
    const float inverse = fma(rough, fma(-y, rough, 1.0f), rough), near = x * inverse;
    return fma(fma(-y, near, x), inverse, near);
#else
    return exact_divide(x, y);
#endif
}

// x Phi(x) is max(x, 0) - |x| Phi(-|x|), and one formula gives that tail for every x.
INLINE number exact_gelu(number x)
{
    const number size = capped(absolute(x), SIZE == 8 ? 38.75f : 14.5f), slope = -0.5f * size;
    const number u = moderate_quotient(size, size + 2), rest = POLYNOMIAL(GELU_TERMS, u - 0.5f);
    const number high = multiply_add(slope, size, rest);
    const Exponential e = exp_of_words(double_word(high, multiply_add(slope, size, -high) + rest));
    const number tail = shrink(multiply_add(u, e.head + e.tail, u), e.exponent);
    return times_sign(x > 0 ? x - tail : tail, x);
}

INLINE number exact_softplus(number x)
{
    return positive_part(x) + exact_log1p(exact_exp(-absolute(x)));
}
