// Functions of `number` that give the same bits on every device: exact_divide and exact_sqrt, which
// are correctly rounded, and exact_exp, exact_expm1, exact_log, exact_log1p and exact_pow.
// common/elementary.py has their references. A NaN that they return may have any bits.
//
// Include this outside any #if. It is empty unless KIND is FLOAT.

#include "arithmetic.cl"

#if KIND == FLOAT
#include "math/floats.cl"
#include "math/coefficients.cl"
#include "math/division.cl"
#include "math/double_words.cl"
#include "math/exponential.cl"
#include "math/logarithm.cl"
#endif
