// log, log1p and pow.

// A positive, finite number as 2^exponent (1 + fraction), with 1 + fraction from 0.707 to 1.414.
typedef struct { int exponent; number fraction; } Factors;

INLINE Factors factors_of(number x)
{
    const bool subnormal = x < power_of_two(1 - EXPONENT_BIAS);
    const number_bits normal = bits_of(x * (subnormal ? power_of_two(DIGITS) : 1));
    const number_bits carried = normal + (bits_of((number)1) - bits_of(ROOT_HALF[0]));
    const int exponent = (int)(carried >> (DIGITS - 1)) - EXPONENT_BIAS;
    const number near_one = number_of(normal - ((number_bits)exponent << (DIGITS - 1)));
    const Factors result = {exponent - (subnormal ? DIGITS : 0), near_one - 1};
    return result;
}

INLINE number saturate_log(number x, number result)
{
    return x == 0 ? -INFINITY : x < 0 ? NAN : x < INFINITY ? result : x;
}

INLINE number log_of_factors(Factors x, number correction)
{
    const number f = x.fraction, k = x.exponent;
    const number small = multiply_add(k, LN_2[1], correction);
    return multiply_add(k, LN_2[0], f + multiply_add(f * f, POLYNOMIAL(LOG_TERMS, f), small));
}

INLINE number exact_log(number x) { return saturate_log(x, log_of_factors(factors_of(x), 0)); }

// What rounding 1 + x loses is divided by that sum, for which three terms of a series are enough.
INLINE number exact_log1p(number x)
{
    const number sum = 1 + x;
    const Factors parts = factors_of(sum);
    const number lost = times_power_of_two(x - (sum - 1), -parts.exponent), f = parts.fraction;
    const number result = log_of_factors(parts, multiply_add(lost * f, f - 1, lost));
    return x == 0 ? x : saturate_log(sum, result);
}

// With the 7 or 10 more bits that pow needs: log(1 + f) is 2 atanh(f / (2 + f)).
INLINE DoubleWord log_as_words(number x)
{
    const Factors parts = factors_of(x);
    const DoubleWord s =
        divide_words(double_word(parts.fraction, 0), fast_two_sum(2, parts.fraction));
    const DoubleWord square = multiply_words(s, s);
    const number rest = POLYNOMIAL(ATANH_TERMS, square.high);
    const DoubleWord factor =
        fast_two_sum(TWO_THIRDS[0], multiply_add(square.high, rest, TWO_THIRDS[1]));
    const DoubleWord odd = multiply_words(multiply_words(square, s), factor);
    const DoubleWord whole = scale_words(double_word(LN_2[0], LN_2[1]), parts.exponent);
    const DoubleWord sum = add_words(whole, add_words(double_word(2 * s.high, 2 * s.low), odd));
    return double_word(saturate_log(x, sum.high), sum.low);
}

INLINE number exact_pow(number x, number y)
{
    const number base = absolute(x);
    const DoubleWord exponent = scale_words(log_as_words(base), y);
    const Exponential e = exp_of_words(exponent);
    const DoubleWord sum = fast_two_sum(1, e.head);
    const number power = times_power_of_two(sum.high + (sum.low + e.tail), e.exponent);
    const number general = (base == 1) | (y == 0) ? 1 : saturate_exp(exponent.high, power);
    const number size = y == 2 ? x * x : general;
    const bool whole = nearest_integer(y) == y, even = nearest_integer(y * 0.5f) == y * 0.5f;
    return !whole & (x < 0) & (base < INFINITY) ? NAN : whole & !even ? times_sign(size, x) : size;
}
