// The loops that all elementwise operators share. An operator's file defines
//
//     INLINE ulong apply(ulong a, ulong b, ulong c)
//
// on the zero-extended bits of up to three inputs, and then includes this. LOOP picks the kernel.
// Operand 0 is dst, and SIZE_0 to SIZE_3 are the operands' element sizes. Functions take a size
// where C++ would take a type: once they are inlined it is a constant.
//
// If the file defines APPLY_TAKES as a type, `apply` takes a value of that type last.

#include "addressing.cl"

#define GENERAL 1
#define PACKS 2
#define TILES 3
#define LOCAL_TILES 4
#define BLOCKS 5

#define INPUTS (OPERANDS - 1)
#define SIZE_OF(o) ((o) == 0 ? SIZE_0 : (o) == 1 ? SIZE_1 : (o) == 2 ? SIZE_2 : SIZE_3)
#define FOR_INPUTS(o) _Pragma("unroll") for (int o = 1; o < OPERANDS; o++)

typedef global const uchar *Source;
#ifdef APPLY_TAKES
#define AND_PARAMETERS , APPLY_TAKES parameters
#define AND_ARGUMENTS , parameters
#else
#define AND_PARAMETERS
#define AND_ARGUMENTS
#endif
#define BUFFERS global uchar *dst, Source a, Source b, Source c AND_PARAMETERS
#define SOURCE(o) ((o) == 1 ? a : (o) == 2 ? b : c)

// Two axes of the operands, and a walk over the others. A row runs along dst's innermost axis.
typedef struct {
    Walk outer;
    idx width, height;
    idx step[OPERANDS], pitch[OPERANDS];  // strides along a row, and between rows
} Planes;

// Whether an input's neighbours in memory lie down a column.
#define IS_TRANSPOSED(step, pitch) ((pitch) == 1 && (step) > 1)

INLINE Offsets place(const Planes *planes, idx plane, idx row, idx column)
{
    Offsets at = locate(&planes->outer, plane);
    UNROLL for (int o = 0; o < OPERANDS; o++)
        at.of[o] += row * planes->pitch[o] + column * planes->step[o];
    return at;
}

INLINE ulong load(Source from, idx at, int size)
{
    if (size == 1) return from[at];
    if (size == 2) return ((global const ushort *)from)[at];
    if (size == 4) return ((global const uint *)from)[at];
    return ((global const ulong *)from)[at];
}

INLINE void store(global uchar *to, idx at, int size, ulong value)
{
    if (size == 1) to[at] = value;
    else if (size == 2) ((global ushort *)to)[at] = value;
    else if (size == 4) ((global uint *)to)[at] = value;
    else ((global ulong *)to)[at] = value;
}

INLINE void apply_at(BUFFERS, Offsets at)
{
    ulong x[4] = {0};
    FOR_INPUTS(o) x[o] = load(SOURCE(o), at.of[o], SIZE_OF(o));
    store(dst, at.of[0], SIZE_0, apply(x[1], x[2], x[3] AND_ARGUMENTS));
}

#if LOOP == GENERAL
kernel void general(BUFFERS, Walk walk, idx count)
{
    FOR_EACH(i, count) apply_at(dst, a, b, c AND_ARGUMENTS, locate(&walk, i));
}
#elif LOOP == LOCAL_TILES
#include "local_tiles.cl"
#elif LOOP == BLOCKS
#include "blocks.cl"
#else
#include "lanes.cl"
#if LOOP == PACKS
#include "packs.cl"
#else
#include "tiles.cl"
#endif
#endif
