// WIDTH elements that lie `step` apart, loaded and stored together.
//
// Where `packed` is true, `step` is 1, and on a GPU the first element lies at a multiple of 16
// bytes. common/strided.py gives WIDTH and finds where that holds.

#include "vectors.cl"

#define EACH_LANE _Pragma("unroll") for (int l = 0; l < WIDTH; l++)

#if WIDTH > 1 && !GPU
typedef struct __attribute__((packed)) { bits16 whole; } Unaligned;
typedef union { bits lane[WIDTH]; bits16 whole; } Lanes;
#elif WIDTH > 1
#define EACH_PACK UNROLL for (int p = 0; p < WIDTH / LANES; p++)
typedef union { bits lane[WIDTH]; uint4 pack[WIDTH / LANES]; } Lanes;
#else
typedef struct { bits lane[1]; } Lanes;
#endif

INLINE Lanes load_lanes(global const bits *restrict from, idx at, idx step, bool packed)
{
    Lanes x;
#if WIDTH > 1 && !GPU
    if (packed || step == 2) {
        x.whole = ((global const Unaligned *)(from + at))->whole;
        if (packed) return x;
        const bits16 rest = ((global const Unaligned *)(from + at + 15))->whole;
        x.whole = (bits16)(x.whole.even, rest.odd);
        return x;
    }
#elif WIDTH > 1
    if (packed) {
        EACH_PACK x.pack[p] = ((global const uint4 *)(from + at))[p];
        return x;
    }
#endif
    EACH_LANE x.lane[l] = from[at + l * step];
    return x;
}

// The first `skip` lanes are not stored.
INLINE void store_lanes(global bits *restrict to, idx at, idx step, bool packed, idx skip, Lanes x)
{
#if WIDTH > 1
    if (packed && (GPU || !skip)) {
#if GPU
        EACH_PACK ((global uint4 *)(to + at))[p] = x.pack[p];
#else
        ((global Unaligned *)(to + at))->whole = x.whole;
#endif
        return;
    }
#endif
    EACH_LANE if (l >= skip) to[at + l * step] = x.lane[l];
}

// Run `run` of an axis of `size`, which is at least WIDTH, as (first, skip). The last run is moved
// back to end with the axis, and skips what the one before it has.
INLINE idx2 run_of(idx run, idx size)
{
    const idx first = run * WIDTH, skip = first + WIDTH > size ? first + WIDTH - size : 0;
    return (idx2)(first - skip, skip);
}

// Neighbours go to neighbouring work-items on a GPU, and to one work-item on a CPU.
#if GPU
#define FOR_MINE FOR_EACH
#else
#define FOR_MINE(i, count) \
    const idx2 mine = share(count, get_global_id(0), get_global_size(0)); \
    for (idx i = mine.x; i < mine.y; i++)
#endif
