// For GPUs, with min and max of single elements into a dst too large for local memory. Scattered
// accesses to global memory are slower than two streaming passes, so the updates are first
// partitioned into bins, each for a part of dst that does fit. A bin holds a little over its fair
// share, and what overflows goes straight to dst, where that part is then in the cache.

#include "../include/atomic_merge.cl"
#include "indices.cl"

#define GROUP 512
#define SEVERAL 8  // updates that a work-item partitions
#define FOR_SEVERAL(n) UNROLL for (int n = 0; n < SEVERAL; n++)
#define NOWHERE UINT_MAX
#define TILE (GROUP * SEVERAL)
#define BIN_BITS 13
#define BIN_SIZE (1 << BIN_BITS)
#define MAX_BINS 256
#define FULL_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define BINS global uint *filled, global ushort *bin_places, global bits *bin_ranks, idx capacity

INLINE void apply(global bits *dst, const Walk *places, idx slot, bits update)
{
    global bits *place = dst + locate(places, slot).of[DST];
    if (changes(PEEK(place), update)) MERGE(global, place, update);
}

// Each work-group gathers a tile by bin in local memory, so that it writes runs.
kernel FULL_GROUP void partition(global const bits *updates, global const void *indices,
                                 global bits *dst, Walk batch, Indexing how, idx count,
                                 Walk places, BINS)
{
    local uint2 stage[TILE];
    local uint start[MAX_BINS], shift[MAX_BINS], staged;
    const uint me = get_local_id(0);
    if (me < MAX_BINS) start[me] = 0;
    if (me == 0) staged = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const idx tile = get_group_id(0) * TILE, first = tile + me;
    uint slot[SEVERAL], value[SEVERAL];
    bool plain = !WIDE && !batch.inner_axes && how.components == 1 && tile + TILE <= count
        && batch.outer_stride[INDICES] == 1 && batch.outer_stride[UPDATES] == 1
        && (how.dtype == I32 || how.dtype == I64);
    if (plain) {
        FOR_SEVERAL(n) value[n] = (updates + (batch.start[UPDATES] + first))[n * GROUP];
        const idx at = batch.start[INDICES] + first;
#define READ_AS(type) \
    FOR_SEVERAL(n) { \
        const type index = ((global const type *)indices + at)[n * GROUP]; \
        plain &= index < how.size[0]; \
        slot[n] = index; \
    }
        if (how.dtype == I32) READ_AS(uint) else READ_AS(ulong)
    }
    if (!plain) {
        // One at a time, through local memory. Unrolled, this would take so many registers that
        // only one work-group would run on each compute unit.
#pragma unroll 1
        for (uint i = me; i < TILE; i += GROUP) {
            const Offsets at = locate(&batch, min(tile + i, count - 1));
            const bits update = updates[at.of[UPDATES]];
            const idx to = find_target(indices, at.of[INDICES], &how, 0, how.dtype, how.components);
            stage[i] = (uint2)(tile + i < count ? (uint)to : NOWHERE, update);
        }
        FOR_SEVERAL(n) slot[n] = stage[n * GROUP + me].x, value[n] = stage[n * GROUP + me].y;
    }
    uint ahead[SEVERAL / 2] = {0};  // of each in its bin, in 16 bits
    FOR_SEVERAL(n) if (slot[n] != NOWHERE)
        ahead[n / 2] += atomic_inc(&start[slot[n] >> BIN_BITS]) << n % 2 * 16;
    barrier(CLK_LOCAL_MEM_FENCE);

    // The answer from global memory is not needed until the tile is staged.
    const uint in_bin = me < MAX_BINS ? start[me] : 0;
    uint in_stage = 0, in_memory = 0;
    if (in_bin) {
        in_memory = atomic_add(&filled[me], in_bin);
        start[me] = in_stage = atomic_add(&staged, in_bin);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_SEVERAL(n) if (slot[n] != NOWHERE)
        stage[start[slot[n] >> BIN_BITS] + (ushort)(ahead[n / 2] >> n % 2 * 16)] =
            (uint2)(slot[n], value[n]);
    if (in_bin) shift[me] = in_memory - in_stage;
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint count_staged = staged;
    bool overflows = false;
    FOR_SEVERAL(n) if (n * GROUP + me < count_staged) {
        const uint2 pair = stage[n * GROUP + me];
        const uint bin = pair.x >> BIN_BITS, at = shift[bin] + n * GROUP + me;
        overflows |= at >= capacity;
        if (at < capacity) {
            bin_places[bin * capacity + at] = pair.x % BIN_SIZE;
            bin_ranks[bin * capacity + at] = to_rank(pair.y);
        }
    }
    if (overflows) for (uint i = me; i < count_staged; i += GROUP) {
        const uint2 pair = stage[i];
        if (shift[pair.x >> BIN_BITS] + i >= capacity) apply(dst, &places, pair.x, pair.y);
    }
}

// `parts` work-groups share each bin. `capacity` is a multiple of 4.
kernel FULL_GROUP void reduce_bins(global bits *dst, Walk places, BINS, idx parts)
{
    local bits table[BIN_SIZE];
    const uint me = get_local_id(0), bin = get_group_id(0) / parts;
    const idx count = min((idx)filled[bin], capacity);
    const idx2 fours = share((count + 3) / 4, get_group_id(0) % parts, parts);
    for (uint i = me; i < BIN_SIZE; i += GROUP) table[i] = to_rank(IDENTITY);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (idx first = fours.x + me; first < fours.y; first += 2 * GROUP) {
        // Taking some twice changes no maximum.
        const idx four[2] = {first, min(first + GROUP, fours.y - 1)};
        ushort4 place[2];
        uint4 rank[2];
        UNROLL for (int n = 0; n < 2; n++) {
            place[n] = ((global const ushort4 *)(bin_places + bin * capacity))[four[n]];
            rank[n] = ((global const uint4 *)(bin_ranks + bin * capacity))[four[n]];
        }
#define TAKE(n, l) if (4 * four[n] + l < count) atomic_max(table + place[n].s##l, rank[n].s##l)
        UNROLL for (int n = 0; n < 2; n++) { TAKE(n, 0); TAKE(n, 1); TAKE(n, 2); TAKE(n, 3); }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = me; i < BIN_SIZE; i += GROUP)
        if (table[i] != to_rank(IDENTITY))
            apply(dst, &places, bin * BIN_SIZE + i, from_rank(table[i]));
}
