// Before and after radix_sort.cl, whose pair is a key and a position.

#include "../../common/ranking/entries.cl"

#if SIZE == 8 || WIDE
typedef ulong word;
typedef ulong2 Pair;
#else
typedef uint word;
typedef uint2 Pair;
#endif

kernel void make_pairs(RANKING, Divisor length, global word *live)
{
    if (get_global_id(0) == 0) *live = rows.length;
    FOR_EACH(i, rows.count * rows.length) {
        idx row = i;
        const idx position = split(&row, &length);
        const bits x = src[locate(&rows.walk, row).of[SRC] + position * rows.step[SRC]];
        ((global Pair *)out)[i] = (Pair)((word)key_of(x, &order), (word)position);
    }
}

kernel void put_pairs(RANKING, Divisor length)
{
    FOR_EACH(i, rows.count * rows.length) {
        const Pair pair = ((global const Pair *)in)[i];
        idx row = i;
        const idx place = split(&row, &length);
        PUT(make_entry(pair.x, pair.y), row, place, rows.length);
    }
}
