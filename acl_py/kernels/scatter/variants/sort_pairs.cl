// Before the sort: one (slot, payload) pair for each index. A stray's key is one that it drops.

#define SEVERAL 4
#include "../include/index_loads.cl"

// The payload is the offset of the block in updates. If `carried` is not 0, it is the update
// itself, a single element of that many bytes, which saves a scattered read after the sort.
kernel void make_pairs(global const void *updates, global const void *indices, Walk batch,
                       idx count, Indexing how, idx carried, global idx2 *pairs, global idx *live,
                       global uint *long_runs)
{
    if (get_global_id(0) == 0) *live = count, *long_runs = 0;
    FOR_EACH_FIRST(count) {
        idx slot[SEVERAL], payload[SEVERAL];
        find_updates(&batch, first, count, payload);
#define CARRY(type) FOR_SEVERAL(n) payload[n] = ((global const type *)updates)[payload[n]]
        if (carried == 4) CARRY(uint);
        else if (carried == 2) CARRY(ushort);
        else if (carried == 1) CARRY(uchar);
        find_several(indices, &batch, &how, 0, first, count, slot);
        FOR_SEVERAL(n) if (NTH(n) < count) pairs[NTH(n)] = (idx2)(slot[n], payload[n]);
    }
}
