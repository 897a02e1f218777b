// LINKS elementwise operations in a row. Link k is LINK_k of the values numbered X_k and Y_k: first
// come three inputs, then NUMBERS constants, and then the links' own results. common/links.py gives
// the macros and packs the struct.

#include "epilogue.cl"

typedef struct { Epilogue epilogue; number numbers[NUMBERS]; } Parameters;

#define link_add(x, y) x + y
#define link_subtract(x, y) x - y
#define link_multiply(x, y) x * y
#define link_divide(x, y) exact_divide(x, y)
#define link_power(x, y) exact_pow(x, y)
#define link_minimum(x, y) minimum(x, y)
#define link_maximum(x, y) maximum(x, y)
#define link_negative(x, y) -x
#define link_reciprocal(x, y) exact_divide(1, x)
#define link_sqrt(x, y) exact_sqrt(x)
#define link_exp(x, y) exact_exp(x)
#define link_log(x, y) exact_log(x)
#define link_tanh(x, y) exact_tanh(x)
#define link_erf(x, y) exact_erf(x)
#define link_activate(x, y) activate(x, &how.epilogue)
#define link_unless_nan(x, y) x != x ? y : x
#define link_none(x, y) 0

#define FIRST (3 + NUMBERS)
#define LINK(k) value[FIRST + k] = to_number(to_bits(LINK_##k(value[X_##k], value[Y_##k])));

INLINE ulong apply(ulong a, ulong b, ulong c, Parameters how)
{
    number value[FIRST + 8];
    value[0] = to_number(a), value[1] = to_number(b), value[2] = to_number(c);
    _Pragma("unroll") for (int i = 0; i < NUMBERS; i++) value[3 + i] = how.numbers[i];
    LINK(0) LINK(1) LINK(2) LINK(3) LINK(4) LINK(5) LINK(6) LINK(7)
    return one_nan(to_bits(value[FIRST + LINKS - 1]));
}
