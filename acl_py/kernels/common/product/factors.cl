// What panels.cl multiplies. A `Factor` is a term of lhs, and a lane of a `Line` has PACKING terms
// of rhs. AVX2 has one instruction for two products of 16-bit integers and their sum, which PoCL
// lets us name. Without it, quantised terms are faster as floats.

#include "lanes.cl"

#if QUANTIZED && defined(POCL_DEVICE_ADDRESS_BITS) && defined(__AVX2__)
#define PACKING 2
typedef short Factor;
typedef uint16 Sums;
#define TOTALS_OF(sum) (sum)

INLINE Sums add_products(Sums sum, global const Factor *lhs, long k, Line rhs)
{
    typedef int __attribute__((may_alias)) Pair;
    const int8 pairs = ((global const Pair *)lhs)[k];
#define PRODUCTS(y) AS(uint8, __builtin_ia32_pmaddwd256(AS(short16, pairs), AS(short16, y)))
    return sum + (Sums)(PRODUCTS(rhs.lo), PRODUCTS(rhs.hi));
}

// The whole pairs of terms from `k` to `end`, of 16 columns that are neighbours, less their zeros.
INLINE void copy_pairs(const Arguments *a, idx start, idx k, idx end, Line zero,
                       global Line *restrict to)
{
    typedef uchar16 __attribute__((aligned(1))) Unaligned;
    typedef uchar Bytes __attribute__((ext_vector_type(32)));
    typedef short Shorts __attribute__((ext_vector_type(32)));
    const uchar flip = FLIP(a, RHS);
    Shorts zeros;
    zeros.even = zeros.odd = __builtin_convertvector(zero, short16);
#define TERMS(k) (global const Unaligned *)(a->rhs + (idx)(start + term_at(a->product, k).rhs))
    for (; k + 1 < end; k += 2) {
        Bytes both;
        both.even = *TERMS(k), both.odd = *TERMS(k + 1);
        *to++ = AS(Line, __builtin_convertvector(both ^ flip, Shorts) - zeros);
    }
}

#else
#define PACKING 1
typedef number Factor;
typedef Line Sums;

INLINE Sums add_products(Sums sum, global const Factor *lhs, long k, Line rhs)
{
    return multiply_add_lanes((Line)lhs[k], rhs, sum);
}
#define TOTALS_OF(sum) to_totals(sum)
#endif
