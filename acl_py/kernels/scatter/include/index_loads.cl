// How a GPU's work-item reads SEVERAL indices at once, a work-group's width apart, with all of
// their loads in flight together.

#include "indices.cl"

#define NTH(n) (first + (n) * (idx)get_local_size(0))
#define FOR_SEVERAL(n) UNROLL for (int n = 0; n < SEVERAL; n++)
#define FOR_EACH_FIRST(count) \
    for (idx first = get_group_id(0) * get_local_size(0) * SEVERAL + get_local_id(0); \
         first < (count); first += get_global_size(0) * SEVERAL)

// Each index's offset in updates. Past the last index, the last one's stands in.
INLINE void find_updates(const Walk *batch, idx first, idx count, idx from[SEVERAL])
{
    if (!batch->inner_axes)
        FOR_SEVERAL(n) from[n] = batch->start[1] + min(NTH(n), count - 1) * batch->outer_stride[1];
    else
        FOR_SEVERAL(n) from[n] = locate(batch, min(NTH(n), count - 1)).of[1];
}

// The common case, in a tenth of the instructions: evenly spaced int32 or int64 indices that are
// all in range as they stand. Says whether these were.
INLINE bool find_plain(global const void *indices, const Walk *batch, const Indexing *how,
                       idx start, idx first, idx count, idx target[SEVERAL])
{
    if (batch->inner_axes || how->components > 2 || NTH(SEVERAL - 1) >= count) return false;
    bool inside = true;
    FOR_SEVERAL(n) target[n] = start;
    FOR_UP_TO(c, how->components, 2) {
        const idx at = batch->start[0] + c * how->step;
#define READ_AS(type) \
    FOR_SEVERAL(n) { \
        const type index = ((global const type *)indices)[at + NTH(n) * batch->outer_stride[0]]; \
        inside &= index < how->size[c]; \
        target[n] += (idx)index * how->stride[c]; \
    }
        // Read as unsigned, a negative index is too large. With WIDE, an int32 one may not be.
        if (how->dtype == I32 && !WIDE) READ_AS(uint)
        else if (how->dtype == I64) READ_AS(ulong)
        else return false;
    }
    return inside;
}

// What `find_target` gives for each index, and STRAY past the last.
INLINE void find_several(global const void *indices, const Walk *batch, const Indexing *how,
                         idx start, idx first, idx count, idx target[SEVERAL])
{
    if (find_plain(indices, batch, how, start, first, count, target)) return;
    // One copy of the general case, which keeps it from taking the registers of the common one.
#pragma unroll 1
    for (int n = 0; n < SEVERAL; n++) {
        idx found = STRAY;
        if (NTH(n) < count) {
            const idx at = locate(batch, NTH(n)).of[0];
            found = find_target(indices, at, how, start, how->dtype, how->components);
        }
        FOR_SEVERAL(m) if (m == n) target[m] = found;
    }
}
