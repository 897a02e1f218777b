// One element type, given as SIZE in bytes and KIND. `element()` in job.py sets both.
//
// Elements are held as unsigned bits, so that moving one never alters a NaN, and float16 and
// float64 need no extension until they are computed with.

#include "addressing.cl"

#define UNSIGNED 1
#define SIGNED 2
#define FLOAT 3

#if SIZE == 1
typedef uchar bits;
#define INFINITY_BITS 0  // no float has this size
#elif SIZE == 2
typedef ushort bits;
#define INFINITY_BITS 0x7c00
#elif SIZE == 4
typedef uint bits;
#define INFINITY_BITS 0x7f800000u
#else
typedef ulong bits;
#define INFINITY_BITS 0x7ff0000000000000ul
#endif

#define ALL_BITS ((bits)~(bits)0)
#define SIGN_BIT ((bits)((bits)1 << (8 * SIZE - 1)))

// The one NaN that a computation stores: positive and quiet, with no payload.
#define QUIET_NAN_OF(size) ((size) == 2 ? 0x7e00 : (size) == 4 ? 0x7fc00000 : 0x7ff8000000000000)
#define QUIET_NAN ((bits)QUIET_NAN_OF(SIZE))

// Sixteen bytes, which is what a GPU's work-item moves best.
#define LANES (16 / SIZE)
typedef union { uint4 whole; bits lane[LANES]; } Pack;

// `ordered` maps elements to unsigned numbers that compare as they do, with -0 below +0. It is
// exact even where a device flushes subnormals. NaN lands at either end, so test for it first.
#if KIND == FLOAT
INLINE bool is_nan(bits x)
{
    if (PTX && SIZE == 4) return as_float((uint)x) != as_float((uint)x);  // one instruction
    return (bits)(x & ~SIGN_BIT) > INFINITY_BITS;
}
INLINE bits ordered(bits x) { return x ^ (x & SIGN_BIT ? ALL_BITS : SIGN_BIT); }
#else
INLINE bool is_nan(bits x) { return false; }
INLINE bits ordered(bits x) { return KIND == SIGNED ? x ^ SIGN_BIT : x; }
#endif

INLINE bits one_nan(bits x) { return is_nan(x) ? QUIET_NAN : x; }
