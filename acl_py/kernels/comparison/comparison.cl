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
// Unlike `ordered`, this gives both zeros one key.
INLINE bits key(bits x) { return x & SIGN_BIT ? (bits)-x : (bits)(x | SIGN_BIT); }
#else
INLINE bits key(bits x) { return BOOL ? x != 0 : ordered(x); }
#endif

INLINE ulong apply(ulong a, ulong b, ulong c)
{
    const bool holds = RELATION(key(a), key(b));
    if (NATIVE) return holds;
    const bool unordered = is_nan(a) | is_nan(b);
    return RELATION(NAN, NAN) ? holds | unordered : holds & !unordered;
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
