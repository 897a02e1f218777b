// Reading indices and resolving them against an axis. indices.py packs `Indexing`.
//
// The index dtype, `bounds` and `wrap_negative` are arguments, not build options: every work-item
// takes the same branch, and the number of programs stays small. Define FLOAT_INDICES to read
// floats too.

#include "addressing.cl"

#define STRAY (~(idx)0)
#define MAX_COMPONENTS 8

// In the order of dtypes.NUMBERS.
enum { I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64 };

// An index has `components` numbers, `step` apart. Each picks along an axis of a target.
typedef struct {
    idx dtype, clip, wrap, components, step;
    idx size[MAX_COMPONENTS], stride[MAX_COMPONENTS];
} Indexing;

// A float's bits truncated toward zero. NaN becomes the lowest number, which is stray even after
// wrapping and clips to 0.
INLINE long truncate_float(ulong x, int exponent_bits, int fraction_bits)
{
    const ulong one = 1ul << fraction_bits, fraction = x & (one - 1);
    const int highest = (1 << exponent_bits) - 1, field = (x >> fraction_bits) & highest;
    const int exponent = field - highest / 2;
    const bool negative = x >> (exponent_bits + fraction_bits);
    if (field == highest || exponent > 62)
        return negative || (field == highest && fraction) ? LONG_MIN : LONG_MAX;
    if (exponent < 0) return 0;
    const long magnitude = (one | fraction) << (62 - fraction_bits) >> (62 - exponent);
    return negative ? -magnitude : magnitude;
}

// An index as a long, saturated.
INLINE long load_index(global const void *indices, idx at, idx dtype)
{
#define AS(type) ((global const type *)indices)[at]
    switch (dtype) {
    case I32: return AS(int);
    case I64: return AS(long);
    case I8: return AS(char);
    case I16: return AS(short);
    case U8: return AS(uchar);
    case U16: return AS(ushort);
    case U32: return AS(uint);
#ifdef FLOAT_INDICES
    case F16: return truncate_float(AS(ushort), 5, 10);
    case F32: return truncate_float(AS(uint), 8, 23);
    case F64: return truncate_float(AS(ulong), 11, 52);
#endif
    default: return min(AS(ulong), (ulong)LONG_MAX);
    }
#undef AS
}

// The position that `index` picks on an axis of `size`, or STRAY.
INLINE idx resolve(long index, idx size, const Indexing *how)
{
    if (LIKELY((ulong)index < size)) return index;
    if (how->wrap && index < 0) index += (long)size;
    if ((ulong)index < size) return index;
    return how->clip && size ? (index < 0 ? 0 : size - 1) : STRAY;
}

// The sum of position * stride over an index's components, plus `start`; or STRAY. A caller that
// knows `dtype` and `components` passes constants.
INLINE idx find_target(global const void *indices, idx at, const Indexing *how, idx start,
                       idx dtype, idx components)
{
    FOR_UP_TO(c, components, MAX_COMPONENTS) {
        const long index = load_index(indices, at + c * how->step, dtype);
        const idx position = resolve(index, how->size[c], how);
        if (position == STRAY) return STRAY;
        start += position * how->stride[c];
    }
    return start;
}

// Expands loop(dtype, components) with constants for the common kinds of index, for a CPU.
#define SPECIALISE(how, loop) \
    if (how.components == 1 && how.dtype == I32) { loop(I32, 1) } \
    else if (how.components == 1 && how.dtype == I64) { loop(I64, 1) } \
    else if (how.components == 2 && how.dtype == I32) { loop(I32, 2) } \
    else if (how.components == 2 && how.dtype == I64) { loop(I64, 2) } \
    else { loop(how.dtype, how.components) }

// `find_target` for several indices at once, so that a GPU has all their loads in flight together.
#define BATCH 4

INLINE void find_targets(global const void *indices, const idx at[BATCH], const Indexing *how,
                         idx start, idx target[BATCH])
{
    bool stray[BATCH];
    UNROLL for (int b = 0; b < BATCH; b++) target[b] = start, stray[b] = false;
    FOR_UP_TO(c, how->components, MAX_COMPONENTS) {
        long index[BATCH];
#define LOAD_AS(dtype) \
    UNROLL for (int b = 0; b < BATCH; b++) \
        index[b] = load_index(indices, at[b] + c * how->step, dtype)
        if (how->dtype == I32) { LOAD_AS(I32); }
        else if (how->dtype == I64) { LOAD_AS(I64); }
        else { LOAD_AS(how->dtype); }
#undef LOAD_AS
        UNROLL for (int b = 0; b < BATCH; b++) {
            const idx position = resolve(index[b], how->size[c], how);
            stray[b] |= position == STRAY;
            target[b] += position * how->stride[c];
        }
    }
    UNROLL for (int b = 0; b < BATCH; b++) if (stray[b]) target[b] = STRAY;
}
