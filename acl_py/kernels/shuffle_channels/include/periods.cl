// Finding an offset costs a GPU more than moving a small element. But a shuffle's pattern repeats
// along the outermost axis of its walk, so a work-item finds its offsets once, and then stores a
// word at the same place of several periods. geometry.py packs the struct.

#include "addressing.cl"

typedef struct {
    idx words, items;
    Divisor length;  // in words
    idx dst_step, src_step;  // in elements
} Periods;

// The number of a work-item's first word. Some of the last work-items get one beyond the end.
INLINE idx first_word(const Periods *periods, idx item, idx repeats)
{
    const idx place = split(&item, &periods->length);
    return item * repeats * periods->length.value + place;
}

// How many more periods have a word at the same place.
INLINE idx later_periods(const Periods *periods, idx word)
{
    return divide(periods->words - 1 - word, &periods->length);
}
