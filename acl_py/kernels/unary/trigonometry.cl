// sin, cos and atan. trigonometry.py has their references.

// An angle as quadrant * pi / 2 + rest, with rest at most about pi / 4.
typedef struct { int quadrant; DoubleWord rest; } Angle;

// Whether three words of pi / 2 are too few. No half is so large.
INLINE bool is_huge_angle(number x)
{
    const number size = absolute(x);
    return (SIZE > 2) & (size >= power_of_two(SIZE == 8 ? 30 : 17)) & (size < INFINITY);
}

// Cody and Waite's reduction.
INLINE Angle reduce_moderate(number x)
{
    const RoundedProduct k = round_product(x, TWO_OVER_PI[0]);
    const DoubleWord second = two_product(k.value, -HALF_PI[1]);
    const DoubleWord sum = fast_two_sum(multiply_add(k.value, -HALF_PI[0], x), second.high);
    const number low = multiply_add(k.value, -HALF_PI[2], sum.low + second.low);
    const Angle angle = {k.integer, fast_two_sum(sum.high, low)};
    return angle;
}

// 64 bits of 2 / pi, from so many after the table's start.
INLINE ulong two_over_pi_from(int bit)
{
    constant ulong *word = TWO_OVER_PI_WORDS + bit / 64;
    return word[0] << bit % 64 | word[1] >> 1 >> (63 - bit % 64);
}

// Payne and Hanek's. Earlier bits of 2 / pi add whole turns, and later ones almost nothing.
INLINE Angle reduce_huge(number x)
{
    const ulong leading = 1ul << (DIGITS - 1), digits = (bits_of(x) & (leading - 1)) | leading;
    const int bit = (int)(bits_of(x) >> (DIGITS - 1)) - 1 + LOWEST_EXPONENT + 62;
    const ulong middle = two_over_pi_from(bit + 64), part = digits * middle;
    const ulong low = part + mul_hi(digits, two_over_pi_from(bit + 128));
    const ulong high = digits * two_over_pi_from(bit) + mul_hi(digits, middle) + (low < part);

    // Two bits of quadrants, and 126 of a signed fraction. No float comes within 2^-62 of zero.
    const ulong below = -(high >> 61 & 1), size = (high ^ below) << 2 >> 2;
    const int shift = clz(size);
    const ulong top = size << shift | (low ^ below) >> (64 - shift);
    const number unit = power_of_two(2 - DIGITS - shift) * (below ? -1 : 1);
    const number first = top >> (64 - DIGITS), second = top << DIGITS >> (64 - DIGITS);
    const DoubleWord fraction = double_word(first * unit, second * unit * power_of_two(-DIGITS));
    const DoubleWord rest = multiply_words(fraction, double_word(HALF_PI[0], HALF_PI[1]));
    const Angle angle = {(int)((high >> 62) - below), fast_two_sum(rest.high, rest.low)};
    return angle;
}

// cos is sin a quadrant later. Without `any_size`, huge angles give nonsense, and it has no branch.
INLINE number sin_or_cos(number x, bool is_cos, bool any_size)
{
    const number size = absolute(x);
    const Angle angle = any_size && is_huge_angle(x) ? reduce_huge(size) : reduce_moderate(size);
    const number r = angle.rest.high;
    const number sine = r + ODD_POLYNOMIAL(SIN_TERMS, r, angle.rest.low);
    const number cosine = multiply_add(r * r, POLYNOMIAL(COS_TERMS, r * r), 1);
    const uint quadrant = (uint)angle.quadrant + is_cos;
    const number value = quadrant & 1 ? cosine : sine;
    return times_sign(quadrant & 2 ? -value : value, is_cos ? 1 : x);
}

// Above 1, atan(x) is pi / 2 + atan(-1 / x).
INLINE number exact_atan(number x)
{
    const number size = absolute(x), inverse = exact_divide(-1, size);
    const bool above = size > 1;
    const number t = above ? inverse : size;
    const DoubleWord sum = fast_two_sum(above ? HALF_PI[0] : 0, t);
    const number low = sum.low + (above ? HALF_PI[1] : 0);
    return times_sign(sum.high + ODD_POLYNOMIAL(ATAN_TERMS, t, low), x);
}
