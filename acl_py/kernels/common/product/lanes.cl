// For CPUs: loading, multiplying and storing a `Line` of 16 numbers at a time.

#include "product.cl"

#if defined(__clang__) && !GPU && !SIMULATOR
#define CLANG_ON_CPU
#define AS(type, x) __builtin_astype(x, type)
#define VECTORIZE _Pragma("clang loop vectorize_width(16) interleave_count(1)")
#else
#define VECTORIZE
#endif

#if KIND == FLOAT && SIZE == 8
typedef double16 Line;
#elif KIND == FLOAT
typedef float16 Line;
#elif SIZE == 8
typedef ulong16 Line;
#else
typedef uint16 Line;
#endif
#if QUANTIZED
typedef uint16 Totals;
#else
typedef Line Totals;
#endif

// pip's PoCL aborts on fma of 16 floats. Its compiler fuses this where the processor can.
INLINE Line multiply_add_lanes(Line a, Line b, Line c)
{
#if KIND != FLOAT
    return a * b + c;
#elif !defined(POCL_DEVICE_ADDRESS_BITS)
    return fma(a, b, c);
#elif defined(__FMA__) || defined(__aarch64__)
#pragma OPENCL FP_CONTRACT ON
    return a * b + c;
#else
    EACH(i, 16) c[i] = multiply_add(a[i], b[i], c[i]);
    return c;
#endif
}

INLINE Totals to_totals(Line sum)
{
#if !QUANTIZED
    return sum;
#elif defined(CLANG_ON_CPU)
    return AS(uint16, __builtin_convertvector(sum, int16));
#else
    return as_uint16(convert_int16(sum));
#endif
}

// Element i of a run, without the wrapping of `idx`, which would stop a loop from being vectorised.
#define ALONG(start, i, step) ((long)(signed_idx)(start) + (long)(i) * (signed_idx)(step))

// The values of 16 elements of lhs or rhs, `step` apart, with these zero points.
INLINE Line load_line(const Arguments *a, int operand, global const Stored *from, idx step,
                      Line zero)
{
#if defined(CLANG_ON_CPU) && QUANTIZED
    typedef uchar16 __attribute__((aligned(1))) Unaligned;
    const uchar flip = FLIP(a, operand);
    if (step == 1)
        return __builtin_convertvector(*(global const Unaligned *)from ^ flip, Line) - zero;
#elif defined(CLANG_ON_CPU) && SIZE >= 4
    typedef Line __attribute__((aligned(SIZE))) Unaligned;
    if (step == 1) return *(global const Unaligned *)from;
#endif
    union { Line whole; number lane[16]; } x;
    EACH(i, 16) x.lane[i] = VALUE(operand, from[ALONG(0, i, step)], 0);
    return QUANTIZED ? x.whole - zero : x.whole;
}

INLINE void store_stepping(const Arguments *a, const Offsets at, global const Total *totals,
                           int count, idx dst, idx bias, idx scale)
{
    VECTORIZE for (int i = 0; i < count; i++)
        a->dst[ALONG(at.of[DST], i, dst)] =
            to_result(a, totals[i], ALONG(at.of[BIAS], i, bias), ALONG(SCALE_OF(at), i, scale));
}

#if defined(CLANG_ON_CPU) && KIND == FLOAT && SIZE == 4 && !QUANTIZED && ACTIVATION <= CLIP
// The commonest epilogues, in a third of the instructions that the compiler makes of `finish`.
#define FINISHES_LINES
typedef int16 __attribute__((aligned(4))) LineBits;
// It orders floats as signed integers, and is its own inverse.
#define FLIPPED(x) ((x) ^ ((x) >> 31 & INT_MAX))

INLINE int16 finish_line(Line x, const Epilogue *how)
{
    int16 y = AS(int16, x);
    if (ACTIVATION == RELU) y = y > 0 ? y : 0;
    if (ACTIVATION == CLIP) {
        if (how->alpha != how->alpha || how->beta != how->beta) return QUIET_NAN;
        const int16 low = FLIPPED(as_int(how->alpha)), high = FLIPPED(as_int(how->beta));
        y = FLIPPED(y);
        y = y > low ? y : low;
        y = y < high ? y : high;
        y = FLIPPED(y);
    }
    return x != x ? (int)QUIET_NAN : y;
}
#endif

// From one result to the next, each operand's offset moves by its `steps`.
INLINE void store_run(const Arguments *a, Offsets at, const Offsets steps,
                      global const Total *totals, int count)
{
    const idx dst = steps.of[DST], bias = steps.of[BIAS], scale = SCALE_OF(steps);
#ifdef FINISHES_LINES
    const Epilogue how = *a->epilogue;
    const bool has_bias = IS_GIVEN(BIAS);
    for (; dst == 1 && bias <= 1 && count >= 16; count -= 16, totals += 16) {
        Line x = *(global const Line *)totals;
        global const Addend *from = a->bias + at.of[BIAS];
        if (has_bias) x += bias ? AS(Line, *(global const LineBits *)from) : to_number(*from);
        *(global LineBits *)(a->dst + at.of[DST]) = finish_line(x, &how);
        at.of[DST] += 16, at.of[BIAS] += 16 * bias;
    }
#else
    if (dst == 1 && bias == 0 && (!REQUANTIZED || scale == 0))
        store_stepping(a, at, totals, count, 1, 0, 0);
    else if (dst == 1 && bias == 1 && (!REQUANTIZED || scale == 1))
        store_stepping(a, at, totals, count, 1, 1, 1);
    else
#endif
        store_stepping(a, at, totals, count, dst, bias, scale);
}
