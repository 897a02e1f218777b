// `number`, the type in which an element is computed with, and conversions to and from its bits.

#include "element.cl"

#if KIND != FLOAT
// Unsigned and at least as wide as int, so that arithmetic wraps.
#if SIZE == 8
typedef ulong number;
#else
typedef uint number;
#endif
INLINE number to_number(bits x) { return x; }
INLINE bits to_bits(number x) { return (bits)x; }

#elif SIZE == 2
// A float holds over twice a half's digits, so rounding twice equals rounding once.
typedef float number;
#if PTX
INLINE number to_number(bits x) { return vload_half(0, (const half *)&x); }
INLINE bits to_bits(number x)
{
    bits rounded;
    vstore_half_rte(x, 0, (half *)&rounded);
    return rounded;
}
#else
// By hand, because in a kernel with barriers PoCL 3.0 loses a private variable whose address is
// passed to vload_half or vstore_half. The exponents' biases differ by 112.
INLINE number to_number(bits x)
{
    const uint magnitude = x & 0x7fff, rebias = (magnitude >= INFINITY_BITS ? 224u : 112u) << 23;
    const uint wider = magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : (magnitude << 13) + rebias;
    return as_float(wider | (uint)(x & SIGN_BIT) << 16);
}
INLINE bits to_bits(number x)
{
    const uint magnitude = as_uint(x) & 0x7fffffff;
    // Floats from 0.5 to 1 are as far apart as subnormal halves, so the addition rounds for us.
    const uint subnormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);
    const uint to_even = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint finite = magnitude < 113u << 23 ? subnormal : min(to_even, (uint)INFINITY_BITS);
    return (magnitude > 0x7f800000 ? 0x7e00 : finite) | (as_uint(x) >> 16 & SIGN_BIT);
}
#endif

#elif SIZE == 4
typedef float number;
INLINE number to_number(bits x) { return as_float(x); }
INLINE bits to_bits(number x) { return as_uint(x); }

#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double number;
INLINE number to_number(bits x) { return as_double(x); }
INLINE bits to_bits(number x) { return as_ulong(x); }
#endif
