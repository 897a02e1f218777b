// Any shuffle, as a copy over a walk of (dst, src).

#include "../include/periods.cl"
#include "prefetch.cl"

INLINE bool ends_run(idx i, const Divisor *run)
{
    const idx place = split(&i, run);
    return place == 0 || place == run->value - 1;
}

// Moves a word in each of `count` periods from number `from`, with all loads in flight together.
#define MOVE(element, word, parts, from, count) { \
    union { word whole; element part[parts]; } held[count]; \
    UNROLL for (int n = 0; n < count; n++) \
        UNROLL for (int p = 0; p < parts; p++) \
            held[n].part[p] = src[at[p].of[1] + (from + n) * periods.src_step]; \
    UNROLL for (int n = 0; n < count; n++) \
        *(global word *)(dst + (at[0].of[0] + (from + n) * periods.dst_step)) = held[n].whole; \
}

// Each store is a word made of `parts` elements. With `gaps`, dst lies in runs of `run` elements.
// A cache must read a sector to write only part of it, and does that sooner if it is told early.
#define GATHER(name, element, word, parts, repeats) \
kernel void name(global const element *restrict src, global element *restrict dst, Walk walk, \
                 Periods periods, idx gaps, Divisor run) \
{ \
    FOR_EACH(item, periods.items) { \
        const idx first = first_word(&periods, item, repeats); \
        if (first >= periods.words) break; \
        const idx later = later_periods(&periods, first); \
        Offsets at[parts]; \
        UNROLL for (int p = 0; p < parts; p++) at[p] = locate(&walk, first * parts + p); \
        if (parts == 1 && gaps && ends_run(first, &run)) \
            UNROLL for (int r = 0; r < repeats; r++) \
                PREFETCH(dst + (at[0].of[0] + min((idx)r, later) * periods.dst_step)); \
        if (later >= repeats - 1) MOVE(element, word, parts, 0, repeats) \
        else _Pragma("unroll 1") for (idx r = 0; r <= later; r++) MOVE(element, word, parts, r, 1) \
    } \
}

GATHER(move_1, uchar, uchar, 1, REPEATS)
GATHER(move_2, ushort, ushort, 1, REPEATS)
GATHER(move_4, uint, uint, 1, REPEATS)
GATHER(move_8, ulong, ulong, 1, REPEATS)
GATHER(move_16, uint4, uint4, 1, PACK_REPEATS)
GATHER(join_1, uchar, uint, 4, REPEATS)
GATHER(join_2, ushort, ulong, 4, REPEATS)
