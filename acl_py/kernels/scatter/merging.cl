// Merging updates by atomics, 32 or 64 bits wide, for reductions whose order does not matter.

#include "reduce.cl"
#include "indices.cl"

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
INLINE void add_float(global bits *place, bits addend)
{
#if PTX >= 60 && SIZE == 8
    asm volatile("red.global.add.f64 [%0], %1;" ::"l"(place), "d"(as_double(addend)) : "memory");
    return;
#elif PTX && SIZE == 4
    // This instruction flushes subnormals. Beside an addend of 2^-100 or more, none can change the
    // sum or result from it.
    if ((addend & ~SIGN_BIT) >= (127u - 100) << 23) {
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

#elif !EXTREME
#define MERGE(space, place, partial) ATOMIC(add)(place, partial)

#else
#if REDUCTION == MIN
#define TOWARD ATOMIC(min)
#define AWAY ATOMIC(max)
#define FINAL_NAN ALL_BITS
#else
#define TOWARD ATOMIC(max)
#define AWAY ATOMIC(min)
#define FINAL_NAN (~SIGN_BIT)
#endif
// Positive floats order as signed integers do, and negative ones against unsigned integers. No
// number displaces FINAL_NAN in either order. A NaN that dst began with could be, so nothing may
// be merged unless `changes` says so.
#define MERGE(space, place, partial) \
    do { \
        const bits value = is_nan(partial) ? FINAL_NAN : partial; \
        if (KIND == UNSIGNED) TOWARD(place, value); \
        else if (KIND == FLOAT && (value & SIGN_BIT)) AWAY(place, value); \
        else TOWARD((space signed_bits *)(place), (signed_bits)value); \
    } while (0)
#endif

INLINE bool changes(bits old, bits partial)
{
    return EXTREME ? merge(old, partial) != old : partial != IDENTITY;
}

// Takes BATCH elements of updates, the first at `first`, to their targets and partial results.
// With `in_table`, a target is a place in a dense table of blocks, not in dst.
INLINE void fetch(global const bits *updates, global const void *indices, const Walk *batch,
                  const Indexing *how, idx start, const Walk *block, const Divisor *width,
                  idx first, idx elements, bool in_table, idx target[BATCH], bits partial[BATCH])
{
    idx at[BATCH], within[BATCH];
    UNROLL for (int b = 0; b < BATCH; b++) {
        idx i = min(first + b * (idx)get_local_size(0), elements - 1), from = 0;
        within[b] = 0;
        if (width->value > 1) {
            const idx element = split(&i, width);
            const Offsets inside = locate(block, element);
            within[b] = in_table ? element : inside.of[DST];
            from = inside.of[UPDATES];
        }
        const Offsets outside = locate(batch, i);
        at[b] = outside.of[INDICES];
        partial[b] = updates[(idx)(from + outside.of[UPDATES])];
    }
    find_targets(indices, at, how, start, target);
    UNROLL for (int b = 0; b < BATCH; b++) {
        if (first + b * (idx)get_local_size(0) >= elements) target[b] = STRAY;
        if (target[b] != STRAY) target[b] = (in_table ? target[b] * width->value : target[b]) + within[b];
        partial[b] = combine(IDENTITY, partial[b]);
    }
}

// Merges a partial result for place `i` of a dense table of blocks into dst.
INLINE void merge_into_dst(global bits *dst, const Walk *places, const Walk *block,
                           const Divisor *width, idx i, bits partial)
{
    const idx element = split(&i, width);
    global bits *place = dst + (idx)(locate(places, i).of[DST] + locate(block, element).of[DST]);
    if (changes(EXTREME ? PEEK(place) : 0, partial)) MERGE(global, place, partial);
}
