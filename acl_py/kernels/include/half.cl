// Conversions between float and the bits of a half, with no need of cl_khr_fp16.

#include "addressing.cl"

#if PTX
INLINE float widen_half(ushort x) { return vload_half(0, (const half *)&x); }
INLINE ushort round_to_half(float x)
{
    ushort rounded;
    vstore_half_rte(x, 0, (half *)&rounded);
    return rounded;
}
#else
// By hand, because in a kernel with barriers PoCL 3.0 loses a private variable whose address is
// passed to vload_half or vstore_half. The exponents' biases differ by 112.
INLINE float widen_half(ushort x)
{
    const int magnitude = x & 0x7fff, rebias = (magnitude >= 0x7c00 ? 224 : 112) << 23;
    const uint subnormal = as_uint(magnitude * 0x1p-24f), normal = (magnitude << 13) + rebias;
    const uint wider = magnitude < 0x400 ? subnormal : normal;
    return as_float(wider | (uint)(x & 0x8000) << 16);
}
INLINE ushort round_to_half(float x)
{
    const uint magnitude = as_uint(x) & 0x7fffffff;
    // Floats from 0.5 to 1 are as far apart as subnormal halves, so the addition rounds for us.
    const uint subnormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);
    const uint to_even = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint normal = to_even < 0x7c00 ? to_even : 0x7c00;  // `min` stops PoCL from vectorising
    const uint finite = magnitude < 113u << 23 ? subnormal : normal;
    return (magnitude > 0x7f800000 ? 0x7e00 : finite) | (as_uint(x) >> 16 & 0x8000);
}
#endif
