// What the products for GPUs share. A `Slot` is one term as a `number`, or the bytes of four
// quantised terms as they are stored.

#include "product.cl"

#if GPU
#define FOR EACH
#else  // where unrolling would only slow the compiler
#define FOR(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#endif

#define TERMS (QUANTIZED ? 4 : 1)
typedef Total Slot;
typedef struct __attribute__((aligned(16))) { Slot of[4]; } Quad;
typedef struct __attribute__((aligned(LESSER(16, 4 * sizeof(Result))))) { Result of[4]; } Results;

// For four dot products, whose operands are `apart`.
INLINE Results to_results(const Arguments *a, const Offsets at, const idx apart[OPERANDS], Quad x)
{
    Results results;
    FOR(i, 4) results.of[i] = to_result(a, x.of[i], (idx)(at.of[BIAS] + i * apart[BIAS]),
                                        (idx)(SCALE_OF(at) + i * apart[QUANTIZED ? SCALE : DST]));
    return results;
}
