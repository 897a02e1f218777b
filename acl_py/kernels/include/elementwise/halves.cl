// For CPUs: converts eight halves at a time, with the instructions that x86 has for it. No compiler
// finds them in half.cl's integer arithmetic.
//
// An operator whose operands are all float16 or float32 asks for this by defining
// APPLY_FLOATS(x, y): `apply` on float8, except that a NaN which it gives may have any bits. It
// must compare bits, not floats: PoCL would compare those as halves, one by one.

#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__F16C__)
typedef short8 __attribute__((aligned(2))) Halves;
#define WIDEN(at, from) __builtin_ia32_vcvtph2ps256(((global const Halves *)from)[at])
#define NARROW(x, at, to) ((global Halves *)to)[at] = __builtin_ia32_vcvtps2ph256(x, 0)  // to even
#elif defined(cl_intel_vec_len_hint)  // Intel's CPU runtime
#define WIDEN(at, from) vload_half8(at, (global const half *)from)
#define NARROW(x, at, to) vstore_half8_rte(x, at, (global half *)to)
#endif

#if defined(APPLY_FLOATS) && defined(WIDEN)
typedef float8 __attribute__((aligned(4))) Floats;

INLINE float8 load_floats(Source from, idx at, int size)
{
    return size == 4 ? ((global const Floats *)from)[at] : WIDEN(at, from);
}

INLINE void store_floats(global uchar *to, idx at, int size, float8 x)
{
    x = (as_int8(x) & 0x7fffffff) > 0x7f800000 ? as_float((uint)QUIET_NAN_OF(4)) : x;
    if (size == 4) ((global Floats *)to)[at] = x;
    else NARROW(x, at, to);
}

// Does the whole vectors of a line, and returns how many elements those hold.
INLINE idx apply_to_halves(global uchar *dst, Source a, Source b, idx length)
{
    _Pragma("unroll 2") for (idx i = 0; i < length / 8; i++) {
        const float8 x = load_floats(a, i, SIZE_1), y = INPUTS > 1 ? load_floats(b, i, SIZE_2) : x;
        store_floats(dst, i, SIZE_0, APPLY_FLOATS(x, y));
    }
    return length / 8 * 8;
}
#else
INLINE idx apply_to_halves(global uchar *dst, Source a, Source b, idx length) { return 0; }
#endif
