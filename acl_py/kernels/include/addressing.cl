// Offsets, and walks over strided operands. addressing.py packs these structs.
//
// Every program is built with WIDE (64-bit offsets), GPU, PTX (NVIDIA's compute capability, or 0)
// and SIMULATOR. Define OPERANDS before including this to walk other than two operands. A header
// is expanded once, at its first #include, even if that is inside an #if.

#pragma OPENCL FP_CONTRACT OFF

#ifndef OPERANDS
#define OPERANDS 2
#endif

#if SIMULATOR
#define INLINE static  // inlining leaves intrinsics that Oclgrind does not know
#else
#define INLINE static inline __attribute__((always_inline))
#endif

// A GPU keeps an array in registers only if every index into it is a constant.
#if GPU
#define UNROLL _Pragma("unroll")
#else
#define UNROLL
#endif

// For a loop that adds or multiplies floats into one variable. In work-groups of one, Intel's CPU
// runtime vectorises such a loop, and so changes the order, whatever FP pragmas are set.
#if GPU
#define IN_ORDER
#else
#define IN_ORDER _Pragma("clang loop vectorize(disable)")
#endif

// For a kernel with barriers that a CPU runs only when forced to. PoCL would take seconds to
// optimise it.
#if defined(POCL_DEVICE_ADDRESS_BITS) && !GPU
#define FOR_GPUS __attribute__((optnone, noinline))
#else
#define FOR_GPUS
#endif

// A loop to `count`, which is at most the constant `most`. NVIDIA needs it unrolled, and Mesa's
// rusticl miscompiles a loop of constant length that ends early, by a `break` or by an `if`.
#if PTX
#define FOR_UP_TO(i, count, most) UNROLL for (int i = 0; i < (most) && i < (count); i++)
#else
#define FOR_UP_TO(i, count, most) for (int i = 0; i < (count); i++)
#endif

#ifdef __clang__
#define LIKELY(condition) __builtin_expect(condition, 1)
#else
#define LIKELY(condition) (condition)
#endif

// An offset or a count, in elements. It is unsigned and a negative stride wraps around, so finish
// the sum before adding it to a pointer. Without WIDE, all offsets and counts are below 2^31.
#if WIDE
typedef ulong idx;
typedef ulong2 idx2;
typedef struct { idx value; } Divisor;
INLINE idx divide(idx n, const Divisor *by) { return n / by->value; }
#else
typedef uint idx;
typedef uint2 idx2;
typedef struct { idx value, magic, shift; } Divisor;
INLINE idx divide(idx n, const Divisor *by)
{
    // PoCL 3.0 does not inline mul_hi, and the call stops a loop from being vectorised.
    const idx high = GPU ? mul_hi(n, by->magic) : (idx)((ulong)n * by->magic >> 32);
    return (high + n) >> by->shift;
}
#endif

// Divides *n in place, and returns the remainder.
INLINE idx split(idx *n, const Divisor *by)
{
    const idx quotient = divide(*n, by), remainder = *n - quotient * by->value;
    *n = quotient;
    return remainder;
}

// A launch may have fewer work-items than there is work, so each strides through it.
#define FOR_EACH_ALONG(axis, i, count) \
    for (idx i = get_global_id(axis); i < (count); i += get_global_size(axis))
#define FOR_EACH(i, count) FOR_EACH_ALONG(0, i, count)

// The run of `count` things that task number `task` of `tasks` takes, as (first, end).
INLINE idx2 share(idx count, idx task, idx tasks)
{
    const idx each = (count + tasks - 1) / tasks;
    return (idx2)(min(count, task * each), min(count, (task + 1) * each));
}

#define MAX_INNER_AXES 8

typedef struct {
    idx inner_axes;
    idx start[OPERANDS];
    idx outer_stride[OPERANDS];
    struct { Divisor size; idx stride[OPERANDS]; } inner[MAX_INNER_AXES];  // innermost first
} Walk;

typedef struct { idx of[OPERANDS]; } Offsets;

// Each operand's offset at step i of the walk.
INLINE Offsets locate(const Walk *walk, idx i)
{
    Offsets at;
    UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] = walk->start[o];
    if (walk->inner_axes) {
        FOR_UP_TO(a, walk->inner_axes, MAX_INNER_AXES) {
            const idx along = split(&i, &walk->inner[a].size);
            UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += along * walk->inner[a].stride[o];
        }
    }
    UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += i * walk->outer_stride[o];
    return at;
}
