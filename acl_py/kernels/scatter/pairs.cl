// Before the sort: one (slot, payload) pair for each index. A stray's key is one that it drops.

#include "indices.cl"

// The payload is the offset of the block in updates. If `carried` is not 0, it is the update itself,
// a single element of that many bytes, which saves a scattered read after the sort.
kernel void make_pairs(global const void *updates, global const void *indices, Walk batch, idx count,
                       Indexing how, idx carried, global idx2 *pairs, global idx *live,
                       global uint *long_runs)
{
    if (get_global_id(0) == 0) *live = count, *long_runs = 0;
    FOR_EACH(i, count) {
        const Offsets at = locate(&batch, i);
        idx payload = at.of[1];
        if (carried == 4) payload = ((global const uint *)updates)[payload];
        else if (carried == 2) payload = ((global const ushort *)updates)[payload];
        else if (carried == 1) payload = ((global const uchar *)updates)[payload];
        pairs[i] = (idx2)(find_target(indices, at.of[0], &how, 0, how.dtype, how.components), payload);
    }
}
