// A float32 sum by atomics, except for a crowd: the updates of a slot that very many indices pick.
// Those are marked, and left to leaps.cl.

#include "sending.cl"

#define CROWDING idx count, idx quorum, global idx *found, global uchar *members

// The commonest target in a sample of the indices, if it has a quorum. Every work-group draws the
// same sample, which is quicker than a launch of its own.
#define FIND_CROWD(crowd) \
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
        uint votes = 0; \
        UNROLL for (uint other = 0; other < SAMPLES; other++) votes += sample[other] == sample[n]; \
        if (votes >= quorum && sample[n] != STRAY) atomic_max(&best, votes * SAMPLES + n); \
    } \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const Crowd crowd = {best ? sample[best % SAMPLES] : STRAY, members}; \
    if (get_global_id(0) == 0) *found = crowd.target

kernel void by_element(SENDING, CROWDING)
{
    FIND_CROWD(crowd);
    SEND_ELEMENTS(global, dst, false, crowd);
}

kernel void by_pack(SENDING, CROWDING)
{
    FIND_CROWD(crowd);
    send_packs(updates, indices, dst, &batch, &how, start, &width, elements, crowd);
}
