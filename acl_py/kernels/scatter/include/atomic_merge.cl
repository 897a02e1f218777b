// Merging updates by atomics, 32 or 64 bits wide, for reductions whose order does not matter.

#include "reduce.cl"

#if SIZE == 8
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define ATOMIC(operation) atom_##operation
typedef long signed_bits;
#else
#define ATOMIC(operation) atomic_##operation
typedef int signed_bits;
#endif

// A plain read beside atomics may be stale, which only costs an atomic that changes nothing. A
// simulator would report that race, so there it is a read that is atomic too.
#if SIMULATOR
#define PEEK(place) ATOMIC(or)(place, 0)
#else
#define PEEK(place) (*(place))
#endif

// Partial float sums would be rounded in an order that no loop over the indices has.
#define FLOAT_SUM (KIND == FLOAT && ARITHMETIC)
#define EXTREME (REDUCTION == MIN || REDUCTION == MAX)

#if FLOAT_SUM
// PTX's float32 atomics flush subnormals. Beside an addend of 2^-100 or more, none can change the
// sum or result from it. They also write a NaN of their own, which would take another pass to mend.
#define SAFE_ADDEND ((127u - 100) << 23)

INLINE void add_float(global bits *place, bits addend)
{
#if PTX >= 60 && SIZE == 8
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(place), "d"(as_double(addend)) : "memory");
    return;
#elif PTX && SIZE == 4
    if ((addend & ~SIGN_BIT) >= SAFE_ADDEND) {
        asm volatile("red.global.add.f32 [%0], %1;" ::"l"(place), "f"(as_float(addend)) : "memory");
        return;
    }
#endif
    bits expected, seen = PEEK(place);
    do {
        expected = seen;
        const bits sum = merge(expected, addend);
        if (sum == expected) return;
        seen = ATOMIC(cmpxchg)(place, expected, sum);
    } while (seen != expected);
}
#define MERGE(space, place, partial) add_float(place, partial)

#if SIZE == 4
INLINE void add_floats(global bits *place, uint4 addends)
{
#if PTX >= 90
    const uint4 size = addends & ~SIGN_BIT;
    if (min(min(size.x, size.y), min(size.z, size.w)) >= SAFE_ADDEND) {
        const float4 a = as_float4(addends);
        asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};"
                     ::"l"(place), "f"(a.x), "f"(a.y), "f"(a.z), "f"(a.w) : "memory");
        return;
    }
#endif
    add_float(place, addends.x), add_float(place + 1, addends.y);
    add_float(place + 2, addends.z), add_float(place + 3, addends.w);
}
#endif

#elif !EXTREME
#define MERGE(space, place, partial) ATOMIC(add)(place, partial)

#else
#if REDUCTION == MIN
#define TOWARD ATOMIC(min)
#define AWAY ATOMIC(max)
#else
#define TOWARD ATOMIC(max)
#define AWAY ATOMIC(min)
#endif
// Positive floats order as signed integers do, and negative ones against unsigned integers. In both
// orders QUIET_NAN is above every number, so a minimum puts it back whenever it meets it. A NaN
// that dst began with could be displaced too, so nothing may be merged unless `changes` says so.
#define MERGE(space, place, partial) \
    do { \
        const bits value = one_nan(partial); \
        bits met; \
        if (KIND == UNSIGNED) met = TOWARD(place, value); \
        else if (KIND == FLOAT && (value & SIGN_BIT)) met = AWAY(place, value); \
        else met = TOWARD((space signed_bits *)(place), (signed_bits)value); \
        if (REDUCTION == MIN && (is_nan(value) || is_nan(met))) ATOMIC(xchg)(place, QUIET_NAN); \
    } while (0)
#endif

INLINE bool changes(bits old, bits partial)
{
    return EXTREME ? merge(old, partial) != old : partial != IDENTITY;
}
