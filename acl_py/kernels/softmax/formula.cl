// Softmax, or with LOG its logarithm. A NaN that the maximum drops still reaches the sum.

#include "math.cl"
#include "tree.cl"

// Adding +0 leaves no trace of which zero the maximum chose.
INLINE value centre_of(value largest, idx length) { return largest + 0; }
INLINE value shifted(value x, value centre) { return LOG ? x - centre : exact_exp(x - centre); }
INLINE value term(value y) { return LOG ? exact_exp(y) : y; }
INLINE value scale_of(value total, idx length, value epsilon)
{
    return LOG ? exact_log(total) : exact_divide(1, total);
}
INLINE value scaled(value y, value scale)
{
    const value result = LOG ? y - scale : y * scale;
    return ZEROES_NAN && result != result ? 0 : result;
}
