// A bitonic sort of runs of 2^run_bits entries, several to a tile. A work-item takes ITEMS entries
// whose places differ in ITEM_BITS neighbouring bits, and so does that many steps in its registers.

#include "../../common/ranking/runs.cl"

#define GROUP_BITS 8
#define ITEM_BITS (sizeof(Entry) == 8 ? 4 : 3)
#define ITEMS (1u << ITEM_BITS)
#define TILE_BITS (GROUP_BITS + ITEM_BITS)

// Where a place of the tile is kept, so that no choice of bits makes bank conflicts.
INLINE uint swizzled(uint place) { return place ^ (place >> ITEM_BITS & (ITEMS - 1)); }

// The last `steps` steps of a merge. It falls if `falls`, or at entries whose number has `turn`.
INLINE void merge_held(Entry *held, uint steps, bool falls, uint turn)
{
    UNROLL for (int step = ITEM_BITS - 1; step >= 0; step--) {
        if (step >= steps) continue;
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            if (i >> step & 1) continue;
            const Entry a = held[i], b = held[i | 1 << step];
            const bool swap = beats(b, a) != (falls | ((i & turn) != 0));
            held[i] = swap ? b : a, held[i | 1 << step] = swap ? a : b;
        }
    }
}

// The run and the place in it that a work-item reads or writes. Neighbours take neighbouring runs
// if those lie closer in memory: `across`.
INLINE uint2 run_and_place(uint i, uint run_bits, bool across)
{
    const uint bits = across ? TILE_BITS - run_bits : run_bits, low = i & ((1u << bits) - 1);
    return across ? (uint2)(low, i >> bits) : (uint2)(i >> bits, low);
}

FOR_GPUS kernel __attribute__((reqd_work_group_size(1 << GROUP_BITS, 1, 1)))
void sort_tiles(RANKING, Divisor runs, idx run_bits, idx run_length, idx across)
{
    local Entry tile[1 << TILE_BITS];
    const uint me = get_local_id(0), within_run = (1u << run_bits) - 1;
    const idx per_tile = 1u << (TILE_BITS - run_bits), total = rows.count * runs.value;
    for (idx first = get_group_id(0) * per_tile; first < total;
         first += get_num_groups(0) * per_tile) {
        bits x[ITEMS];
        idx position[ITEMS];
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            const uint2 mine = run_and_place(i << GROUP_BITS | me, run_bits, across);
            idx row = first + mine.x;
            position[i] = (split(&row, &runs) << run_bits) + mine.y;
            if (row >= rows.count) position[i] = rows.length;
            const idx at = locate(&rows.walk, row).of[SRC] + position[i] * rows.step[SRC];
            x[i] = src[position[i] < rows.length ? at : rows.walk.start[SRC]];
        }
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            const uint2 mine = run_and_place(i << GROUP_BITS | me, run_bits, across);
            tile[swizzled(mine.x << run_bits | mine.y)] =
                position[i] < rows.length ? entry_of(x[i], position[i], &order) : NO_ENTRY;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        // Blocks of 2^level rise and fall in turn, up to a run, which rises.
        const uint lowest = min((uint)run_bits, (uint)ITEM_BITS);
        for (uint level = lowest, top = lowest; level <= run_bits;) {
            const uint low = top > ITEM_BITS ? top - ITEM_BITS : 0;
            const uint place = me >> low << (low + ITEM_BITS) | (me & ((1u << low) - 1));
            Entry held[ITEMS];
            UNROLL for (uint i = 0; i < ITEMS; i++)
                held[i] = tile[swizzled(place) ^ swizzled(i << low)];
            if (level == lowest)
                UNROLL for (uint early = 1; early < ITEM_BITS; early++)
                    if (early < lowest) merge_held(held, early, false, 1u << early);
            merge_held(held, top - low, (place & within_run) >> level & 1, 0);
            UNROLL for (uint i = 0; i < ITEMS; i++)
                tile[swizzled(place) ^ swizzled(i << low)] = held[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            top = low ? low : ++level;
        }

        for (uint i = me; i < 1 << TILE_BITS; i += 1 << GROUP_BITS) {
            const uint2 mine = run_and_place(i, run_bits, across);
            const Entry entry = tile[swizzled(mine.x << run_bits | mine.y)];
            if (first + mine.x < total && mine.y < run_length)
                PUT(entry, first + mine.x, mine.y, run_length);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
