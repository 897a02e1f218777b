// How a GPU's work-items share a block: 16 bytes each. geometry.py packs `Packs`.
//
// Aligned, contiguous rows are cut into neighbouring lanes that move in one load. Otherwise a
// work-item's lanes are `per_row` elements apart, so that neighbouring work-items still coalesce.

#include "reduce.cl"

typedef struct {
    Divisor per_block, per_row;
    Walk rows;
    idx length, stride[2], whole;
} Packs;

typedef struct { Offsets at; idx column; } Place;

// Where pack number `number` of a block begins, from the block's start.
INLINE Place find_pack(const Packs *packs, idx number)
{
    Place place;
    place.column = split(&number, &packs->per_row) * (packs->whole ? LANES : 1);
    place.at = locate(&packs->rows, number);
    UNROLL for (int o = 0; o < 2; o++) place.at.of[o] += place.column * packs->stride[o];
    return place;
}

#define FOR_EACH_LANE(lane) \
    UNROLL for (int lane = 0; lane < LANES; lane++) \
        if (place->column + lane * packs->per_row.value < packs->length)
#define LANE_AT(lane) (idx)(at + lane * packs->per_row.value * packs->stride[operand])

INLINE Pack load_pack(global const bits *tensor, int operand, idx block, const Packs *packs,
                      const Place *place)
{
    const idx at = block + place->at.of[operand];
    Pack pack = {(uint4)0};
    if (packs->whole) pack.whole = *(global const uint4 *)(tensor + at);
    else FOR_EACH_LANE(l) pack.lane[l] = tensor[LANE_AT(l)];
    return pack;
}

INLINE void store_pack(Pack pack, global bits *dst, idx block, const Packs *packs,
                       const Place *place)
{
    const int operand = DST;
    const idx at = block + place->at.of[DST];
    if (packs->whole) *(global uint4 *)(dst + at) = pack.whole;
    else FOR_EACH_LANE(l) dst[LANE_AT(l)] = pack.lane[l];
}
