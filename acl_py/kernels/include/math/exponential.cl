// exp and expm1. With k the integer nearest to x / ln 2, exp(x) is 2^k exp(x - k ln 2).

// Beyond these, exp rounds to 0 and to infinity.
#define EXP_LOWEST (SIZE == 8 ? -746 : -104)
#define EXP_HIGHEST (SIZE == 8 ? 710 : 89)

INLINE number saturate_exp(number x, number result)
{
    return either(x < EXP_LOWEST, 0, either(x > EXP_HIGHEST, INFINITY, result));
}

INLINE number exact_exp(number x)
{
    const RoundedProduct k = round_product(x, LOG2_E[0]);
    const number r = multiply_add(k.value, -LN_2[1], multiply_add(k.value, -LN_2[0], x));
    const number power = multiply_add(multiply_add(POLYNOMIAL(EXP_TERMS, r), r, 1), r, 1);
    return saturate_exp(x, times_power_of_two(power, k.integer));
}

// 2^exponent (1 + head + tail), for functions that need more digits than exact_exp has.
typedef struct { int exponent; number head, tail; } Exponential;

INLINE Exponential exp_of_words(DoubleWord x)
{
    const RoundedProduct k = round_product(x.high, LOG2_E[0]);
    const number head = multiply_add(k.value, -LN_2[0], x.high);  // exact
    const number rest = multiply_add(k.value, -LN_2[1], x.low), r = head + rest;
    const Exponential result = {
        k.integer, head, multiply_add(r * r, POLYNOMIAL(EXP_TERMS, r), rest)};
    return result;
}

INLINE number exact_expm1(number x)
{
    const Exponential e = exp_of_words(double_word(x, 0));
    const DoubleWord start = fast_two_sum(1, -times_power_of_two(1, -e.exponent));
    const DoubleWord sum = fast_two_sum(start.high, e.head);
    const number result = times_power_of_two(sum.high + (sum.low + start.low + e.tail), e.exponent);
    // Far to the left, 2^-exponent would overflow.
    return x < -DIGITS * LN_2[0] ? -1 : x == 0 ? x : saturate_exp(x, result);
}
