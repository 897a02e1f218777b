// For GPUs, with min and max into a dst too large for local memory. Scattered accesses to global
// memory are slower than two streaming passes, so the updates are first dealt into bins, each for a
// part of dst that does fit. A bin holds a little over its fair share, and the excess of a crowded
// one goes straight to dst, where that part is then in the cache.

#include "merging.cl"

#define GROUP 512
#define TILE (GROUP * 2 * BATCH)
#define BIN_BITS 13
#define BIN_SIZE (1 << BIN_BITS)
#define MAX_BINS 256
#define FULL_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define BINS global uint *filled, global ushort *bin_places, global bits *bin_values, idx capacity

// Each work-group gathers a tile by bin in local memory, so that it writes runs.
kernel FULL_GROUP void deal(global const bits *updates, global const void *indices,
                            global bits *dst, Walk batch, Indexing how, Walk block, Divisor width,
                            idx elements, Walk places, BINS)
{
    local uint staged_place[TILE], start[MAX_BINS], shift[MAX_BINS], staged;
    local bits staged_value[TILE];
    const uint me = get_local_id(0);
    if (me < MAX_BINS) start[me] = 0;
    if (me == 0) staged = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    idx target[2 * BATCH];
    bits value[2 * BATCH];
    uint rank[2 * BATCH];
    UNROLL for (int b = 0; b < 2 * BATCH; b += BATCH)
        fetch(updates, indices, &batch, &how, 0, &block, &width,
              get_group_id(0) * TILE + b * GROUP + me, elements, true, target + b, value + b);
    UNROLL for (int b = 0; b < 2 * BATCH; b++)
        rank[b] = target[b] == STRAY ? 0 : atomic_inc(&start[target[b] >> BIN_BITS]);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (me < MAX_BINS && start[me]) {
        const uint count = start[me];
        start[me] = atomic_add(&staged, count);
        shift[me] = atomic_add(&filled[me], count) - start[me];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (int b = 0; b < 2 * BATCH; b++) {
        if (target[b] == STRAY) continue;
        const uint at = start[target[b] >> BIN_BITS] + rank[b];
        staged_place[at] = target[b], staged_value[at] = value[b];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = me; i < staged; i += GROUP) {
        const uint place = staged_place[i], bin = place >> BIN_BITS, at = shift[bin] + i;
        if (at < capacity) {
            bin_places[bin * capacity + at] = place % BIN_SIZE;
            bin_values[bin * capacity + at] = staged_value[i];
        } else {
            merge_into_dst(dst, &places, &block, &width, place, staged_value[i]);
        }
    }
}

// `parts` work-groups share each bin. `capacity` is a multiple of 4.
kernel FULL_GROUP void reduce_bins(global bits *dst, Walk block, Divisor width, Walk places, BINS,
                                   idx parts)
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

    for (uint i = me; i < BIN_SIZE; i += GROUP)
        if (table[i] != IDENTITY)
            merge_into_dst(dst, &places, &block, &width, bin * BIN_SIZE + i, table[i]);
}
