// With a POWER of 1 or 2, division by that norm. With 0, by the root of the mean square: about the
// mean if CENTRED.

#define OPERANDS 4
#include "math.cl"
#include "tree.cl"

#if CENTRED
INLINE value centre_of(value total, idx length) { return exact_divide(total + 0, length); }
INLINE value shifted(value x, value centre) { return x - centre; }
#endif

INLINE value term(value y) { return POWER == 1 ? absolute(y) : y * y; }

INLINE value scale_of(value total, idx length, value epsilon)
{
    if (!POWER) return exact_divide(1, exact_sqrt(exact_divide(total, length) + epsilon));
    const value norm = POWER == 1 ? total : exact_sqrt(total);
    const value divisor = norm < epsilon ? epsilon : norm;
    return divisor == 0 ? INFINITY : divisor;
}

// A norm may be so small that its reciprocal overflows.
INLINE value scaled(value y, value scale) { return POWER ? exact_divide(y, scale) : y * scale; }

#include "row_wise/variants.cl"
