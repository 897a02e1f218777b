// Double-word arithmetic: a value as the unevaluated sum of two numbers, for twice the digits.

typedef struct { number high, low; } DoubleWord;

INLINE DoubleWord double_word(number high, number low)
{
    const DoubleWord result = {high, low};
    return result;
}

// Exact, if x is zero or has at least the exponent of y.
INLINE DoubleWord fast_two_sum(number x, number y)
{
    const number high = x + y;
    return double_word(high, y - (high - x));
}

INLINE DoubleWord two_sum(number x, number y)
{
    const number high = x + y, y_part = high - x;
    return double_word(high, (x - (high - y_part)) + (y - y_part));
}

INLINE DoubleWord two_product(number x, number y)
{
    const number high = x * y;
    return double_word(high, multiply_add(x, y, -high));
}

INLINE DoubleWord add_words(DoubleWord x, DoubleWord y)
{
    const DoubleWord sum = two_sum(x.high, y.high);
    return fast_two_sum(sum.high, sum.low + (x.low + y.low));
}

INLINE DoubleWord scale_words(DoubleWord x, number y)
{
    const DoubleWord product = two_product(x.high, y);
    return double_word(product.high, multiply_add(x.low, y, product.low));
}

INLINE DoubleWord multiply_words(DoubleWord x, DoubleWord y)
{
    const DoubleWord product = scale_words(x, y.high);
    return double_word(product.high, multiply_add(x.high, y.low, product.low));
}

INLINE DoubleWord divide_words(DoubleWord x, DoubleWord y)
{
    const number inverse = exact_divide(1, y.high), high = x.high * inverse;
    const number rest = multiply_add(-high, y.low, multiply_add(-high, y.high, x.high) + x.low);
    return double_word(high, rest * inverse);
}
