// `number`, the type in which an element is computed with, and conversions to and from its bits.

#include "element.cl"
#include "half.cl"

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
INLINE number to_number(bits x) { return widen_half(x); }
INLINE bits to_bits(number x) { return round_to_half(x); }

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

// PoCL and Intel's CPU runtime vectorise no loop that calls OpenCL's fma or sqrt. The compiler's
// are as exact.
#if defined(POCL_DEVICE_ADDRESS_BITS) || (defined(__clang__) && !GPU && !SIMULATOR)
#define CLANG_BUILTINS 1
#endif

// Rounded once.
INLINE number multiply_add(number a, number b, number c)
{
#if KIND != FLOAT
    return a * b + c;
#elif !CLANG_BUILTINS
    return fma(a, b, c);
#elif SIZE == 8
    return __builtin_fma(a, b, c);
#else
    return __builtin_fmaf(a, b, c);
#endif
}
