// A reduction. OPERATION is one of those below; with LEAST, the last two give `min` and `all`.

#include "math.cl"
#include "tree.cl"

#define ARITHMETIC 1
#define MEAN 2
#define EXTREME 3
#define TRUTH 4

#if OPERATION == TRUTH
typedef uchar result;
INLINE value to_value(bits x) { return ((KIND == FLOAT ? (bits)(x & ~SIGN_BIT) : x) != 0) ^ LEAST; }
INLINE value scale_of(value total, idx length, value epsilon) { return total; }
INLINE result stored(value x) { return x ^ LEAST; }

#elif OPERATION == EXTREME
// Elements become unsigned keys, of which the largest wins. That of NaN is the largest of all.
typedef bits result;
#define FLIP (LEAST ? ALL_BITS : 0)
INLINE value to_value(bits x) { return is_nan(x) ? ALL_BITS : (bits)(ordered(x) ^ FLIP); }
INLINE value scale_of(value total, idx length, value epsilon)
{
    return KIND == FLOAT && !length ? ordered(INFINITY_BITS | SIGN_BIT) : total;
}
INLINE result stored(value total)
{
    const bits key = total ^ FLIP;
#if KIND == FLOAT
    return total == ALL_BITS ? QUIET_NAN : key ^ (key & SIGN_BIT ? SIGN_BIT : ALL_BITS);
#else
    return ordered(key);
#endif
}

#elif KIND == FLOAT
typedef bits result;
INLINE value to_value(bits x) { return to_number(x); }
INLINE value scale_of(value total, idx length, value epsilon)
{
    if (TOTAL_BY == BY_SUM) total += 0;
    return OPERATION == MEAN ? exact_divide(total, length) : total;
}
INLINE result stored(value x) { return one_nan(to_bits(x)); }

#else
#if PROMOTE
typedef ulong result;
#else
typedef bits result;
#endif
INLINE value to_value(bits x)
{
    return BOOLEAN ? x != 0 : KIND == SIGNED ? (value)(bits)(x ^ SIGN_BIT) - SIGN_BIT : x;
}
INLINE value scale_of(value total, idx length, value epsilon)
{
    if (OPERATION != MEAN || !length) return total;
    return KIND == SIGNED && (long)total < 0 ? -(-total / length) : total / length;
}
INLINE result stored(value x) { return x; }
#endif

#include "row_wise/variants.cl"
