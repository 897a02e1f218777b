// RELATION is one of those below. With NATIVE, the device compares floats of this size exactly.

#include "element.cl"

#define GREATER(x, y) ((x) > (y))
#define GREATER_EQUAL(x, y) ((x) >= (y))
#define LESS(x, y) ((x) < (y))
#define LESS_EQUAL(x, y) ((x) <= (y))
#define EQUAL(x, y) ((x) == (y))
#define NOT_EQUAL(x, y) ((x) != (y))

#if NATIVE && SIZE == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
INLINE double key(bits x) { return as_double(x); }
#elif NATIVE
INLINE float key(bits x) { return as_float(x); }
#elif KIND == FLOAT
// A signed magnitude, so that both zeros have one key. It stays as narrow as the element, which
// lets a CPU compare more at a time.
#if SIZE == 2
typedef short signed_bits;
#elif SIZE == 4
typedef int signed_bits;
#else
typedef long signed_bits;
#endif
INLINE signed_bits magnitude(bits x) { return x & ~SIGN_BIT; }
INLINE signed_bits key(signed_bits x) { return x < 0 ? -magnitude(x) : x; }
#else
INLINE bits key(bits x) { return BOOL ? x != 0 : ordered(x); }
#endif

INLINE ulong apply(ulong a, ulong b, ulong c)
{
    const bool holds = RELATION(key(a), key(b));
#if KIND == FLOAT && !NATIVE
    const signed_bits larger = magnitude(a) > magnitude(b) ? magnitude(a) : magnitude(b);
    return larger > (signed_bits)INFINITY_BITS ? RELATION(NAN, NAN) : holds;
#else
    return holds;
#endif
}

#if PTX >= 53 && KIND == FLOAT && SIZE == 2
// One instruction compares two halves. Without it, a broadcast comparison is bound by arithmetic.
#define TEXT(word) #word
#define SET(relation) "set." TEXT(relation) ".u32.f16x2 %0, %1, %2;"

INLINE uint compare_four(const uint *x, const uint *y)
{
    uint low, high, bytes;
    asm(SET(PTX_RELATION) : "=r"(low) : "r"(x[0]), "r"(y[0]));
    asm(SET(PTX_RELATION) : "=r"(high) : "r"(x[1]), "r"(y[1]));
    asm("prmt.b32 %0, %1, %2, 0x6420;" : "=r"(bytes) : "r"(low), "r"(high));
    return bytes & 0x01010101;
}
#define APPLY_WORD(x, w) compare_four(x[1].word + 2 * (w), x[2].word + 2 * (w))
#endif

#include "elementwise/loops.cl"
