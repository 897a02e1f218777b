// SIZE and KIND are the floats', and QUANTIZED_KIND is the integers'. SCALES and ZERO_POINT say
// which inputs follow src.

#include "math.cl"
#include "saturation.cl"

#define APPLY_TAKES number

#define QUANTIZED_SIZE (QUANTIZES ? SIZE_0 : SIZE_1)
#define QUANTIZED_BITS (~0u >> (32 - 8 * QUANTIZED_SIZE))
#define QUANTIZED_SIGN (QUANTIZED_KIND == SIGNED ? QUANTIZED_BITS / 2 + 1 : 0)

INLINE int extended(uint x) { return (x ^ QUANTIZED_SIGN) - QUANTIZED_SIGN; }

INLINE ulong apply(ulong a, ulong b, ulong c, number scale)
{
    const int zero_point = ZERO_POINT ? extended(SCALES ? c : b) : 0;
    if (SCALES) scale = to_number(b);
#if QUANTIZES
    // A double is made whole first, so that it does not round twice.
    const number quotient = exact_divide(to_number(a), scale);
    return round_saturated(SIZE == 8 ? nearest_integer(quotient) : quotient, zero_point,
                           -QUANTIZED_SIGN, QUANTIZED_BITS - QUANTIZED_SIGN);
#elif QUANTIZED_SIZE == 4 && ZERO_POINT
    return one_nan(to_bits(((long)extended(a) - zero_point) * scale));
#else
    return one_nan(to_bits((extended(a) - zero_point) * scale));
#endif
}

#include "elementwise/loops.cl"
