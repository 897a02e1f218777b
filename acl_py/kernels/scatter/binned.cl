// For GPUs, with min and max of single elements into a dst too large for local memory. Scattered
// accesses to global memory are slower than two streaming passes, so the updates are first dealt
// into bins, each for a part of dst that does fit. A bin holds a little over its fair share, and
// the excess of a crowded one goes straight to dst, where that part is then in the cache.

#define SEVERAL 8
#include "merging.cl"
#include "several.cl"

#define GROUP 512
#define TILE (GROUP * SEVERAL)
#define BIN_BITS 13
#define BIN_SIZE (1 << BIN_BITS)
#define MAX_BINS 256
#define FULL_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define BINS global uint *filled, global ushort *bin_places, global bits *bin_values, idx capacity

// Each work-group gathers a tile by bin in local memory, so that it writes runs.
kernel FULL_GROUP void deal(global const bits *updates, global const void *indices,
                            global bits *dst, Walk batch, Indexing how, idx count, Walk places,
                            BINS)
{
    local uint2 stage[TILE];
    local uint start[MAX_BINS], shift[MAX_BINS], staged;
    const uint me = get_local_id(0);
    if (me < MAX_BINS) start[me] = 0;
    if (me == 0) staged = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const idx first = get_group_id(0) * TILE + me;
    idx slot[SEVERAL];
    bits value[SEVERAL];
    uint rank[SEVERAL];
    find_updates(&batch, first, count, slot);
    FOR_SEVERAL(n) value[n] = updates[slot[n]];
    find_several(indices, &batch, &how, 0, first, count, slot);
    FOR_SEVERAL(n) rank[n] = slot[n] == STRAY ? 0 : atomic_inc(&start[slot[n] >> BIN_BITS]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (me < MAX_BINS && start[me]) {
        const uint dealt = start[me];
        start[me] = atomic_add(&staged, dealt);
        shift[me] = atomic_add(&filled[me], dealt) - start[me];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_SEVERAL(n) {
        if (slot[n] != STRAY)
            stage[start[slot[n] >> BIN_BITS] + rank[n]] = (uint2)(slot[n], value[n]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = me; i < staged; i += GROUP) {
        const uint2 pair = stage[i];
        const uint bin = pair.x >> BIN_BITS, at = shift[bin] + i;
        if (at < capacity) {
            bin_places[bin * capacity + at] = pair.x % BIN_SIZE;
            bin_values[bin * capacity + at] = pair.y;
        } else {
            global bits *place = dst + locate(&places, pair.x).of[DST];
            if (changes(PEEK(place), pair.y)) MERGE(global, place, pair.y);
        }
    }
}

// `parts` work-groups share each bin. `capacity` is a multiple of 4.
kernel FULL_GROUP void reduce_bins(global bits *dst, Walk places, idx slots, BINS, idx parts)
{
    local bits table[BIN_SIZE];
    const uint me = get_local_id(0), bin = get_group_id(0) / parts;
    const idx count = min((idx)filled[bin], capacity);
    const idx2 fours = share((count + 3) / 4, get_group_id(0) % parts, parts);
    for (uint i = me; i < BIN_SIZE; i += GROUP) table[i] = IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx four = fours.x + me; four < fours.y; four += GROUP) {
        const ushort4 p = ((global const ushort4 *)(bin_places + bin * capacity))[four];
        const uint4 v = ((global const uint4 *)(bin_values + bin * capacity))[four];
#define TAKE(n) \
    if (4 * four + n < count && changes(PEEK(table + p.s##n), v.s##n)) \
        MERGE(local, table + p.s##n, v.s##n)
        TAKE(0); TAKE(1); TAKE(2); TAKE(3);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx first = me; first < BIN_SIZE; first += TILE) {
        idx at[SEVERAL];
        bits old[SEVERAL];
        FOR_SEVERAL(n) {
            at[n] = locate(&places, min(bin * BIN_SIZE + NTH(n), slots - 1)).of[DST];
            old[n] = PEEK(dst + at[n]);
        }
        // Past the last slot the table holds only IDENTITY, which changes nothing.
        FOR_SEVERAL(n) {
            if (changes(old[n], table[NTH(n)])) MERGE(global, dst + at[n], table[NTH(n)]);
        }
    }
}
