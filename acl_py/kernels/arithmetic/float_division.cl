// Exact float division and remainders. OpenCL's own fmod is not relied on, so that operands far
// apart give the same bits on every driver.

// Long division, of a finite x by a positive y that is no larger.
static number far_remainder(number x, number y)
{
    const Parts top = parts_of(x), bottom = parts_of(y);
    ulong rest = top.digits;
    for (int left = top.exponent - bottom.exponent; left > 0; left -= 64 - DIGITS)
        rest = (rest << min(left, 64 - DIGITS)) % bottom.digits;
    return rest ? nearest(rest, bottom.exponent) : 0;
}

// C's fmod.
INLINE number truncated_remainder(number x, number y)
{
    const number top = fabs(x), bottom = fabs(y);
    if (top < bottom) return x;
    if (!(top < INFINITY && bottom > 0)) return NAN;
    // While floats count by ones, the rounded quotient is at most one too many, and fma is exact.
    const number times = trunc(exact_divide(top, bottom));
    const number rest = times < 0x1p23f ? fma(-times, bottom, top) : far_remainder(top, bottom);
    return copysign(rest < 0 ? rest + bottom : rest, x);
}

// The floored forms round at the same steps as Python's and NumPy's, and so give the same bits.
INLINE number division(number x, number y)
{
    if (OPERATION == DIVIDE || (OPERATION == FLOOR_DIVIDE && y == 0)) return exact_divide(x, y);
    const number rest = truncated_remainder(x, y);
    if (OPERATION == FMOD) return rest;
    const bool above_floor = rest != 0 && (rest < 0) != (y < 0);
    if (OPERATION == REMAINDER)
        return rest == 0 ? copysign(rest, y) : above_floor ? rest + y : rest;
    const number times = exact_divide(x - rest, y) - above_floor, below = floor(times);
    if (times == 0) return copysign(times, exact_divide(x, y));
    return times - below > 0.5f ? below + 1 : below;
}

#if OPERATION == FMOD || OPERATION == REMAINDER
// The same with no branch, for a finite divisor and a quotient that is within one of an integer.
INLINE bool is_near(number x, number y)
{
    return (exact_divide(absolute(x), absolute(y)) < 0x1p23f) & (absolute(y) < INFINITY);
}

INLINE number near_remainder(number x, number y)
{
    const number top = absolute(x), bottom = absolute(y);
    const number over = multiply_add(-nearest_integer(exact_divide(top, bottom)), bottom, top);
    const number rest = times_sign(over < 0 ? over + bottom : over, x);
    if (OPERATION == FMOD) return rest;
    return rest == 0 ? times_sign(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}
#define APPLY_USUAL(a, b) to_bits(near_remainder(to_number(a), to_number(b)))
#define IS_UNUSUAL(a, b) !is_near(to_number(a), to_number(b))
#endif
