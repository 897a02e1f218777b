// A float32 sum by atomics, except for a hot slot: one that very many indices pick. Its updates
// are marked, and left to hot_slot_sum.cl.

#include "../include/atomic_updates.cl"

#define SAMPLING idx count, idx threshold, global idx *found, global uchar *picked

// The commonest target in a sample of the indices, if it reaches `threshold`. Every work-group
// draws the same sample, which is quicker than a launch of its own.
#define FIND_HOT_SLOT(hot) \
    local idx sample[SAMPLES]; \
    local uint best; \
    if (get_local_id(0) == 0) best = 0; \
    for (uint n = get_local_id(0); n < SAMPLES; n += get_local_size(0)) { \
        const idx drawn = count * (ulong)(n * n * 0x9e3779b9u >> 12) >> 20; \
        const idx at = locate(&batch, drawn).of[INDICES]; \
        sample[n] = find_target(indices, at, &how, start, how.dtype, how.components); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    for (uint n = get_local_id(0); n < SAMPLES; n += get_local_size(0)) { \
        uint hits = 0; \
        UNROLL for (uint other = 0; other < SAMPLES; other++) hits += sample[other] == sample[n]; \
        if (hits >= threshold && sample[n] != STRAY) atomic_max(&best, hits * SAMPLES + n); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const HotSlot hot = {best ? sample[best % SAMPLES] : STRAY, picked}; \
    if (get_global_id(0) == 0) *found = hot.target

kernel void by_element(SENDING, SAMPLING)
{
    FIND_HOT_SLOT(hot);
    SEND_ELEMENTS(global, dst, false, hot);
}

kernel void by_pack(SENDING, SAMPLING)
{
    FIND_HOT_SLOT(hot);
    send_packs(updates, indices, dst, &batch, &how, start, &width, elements, hot);
}
