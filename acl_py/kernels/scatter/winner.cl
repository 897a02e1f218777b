// For GPUs, with `update`: find the last index of each slot, then copy only those blocks.

#include "packs.cl"
#include "indices.cl"

// winners[slot] becomes 1 + the number of its last index. Going backwards, most losers need no
// atomic.
kernel void elect(global const void *indices, Walk batch, idx count, Indexing how,
                  global uint *winners)
{
    FOR_EACH(from_end, count) {
        const idx at = locate(&batch, count - 1 - from_end).of[INDICES];
        const idx slot = find_target(indices, at, &how, 0, how.dtype, how.components);
        // A stale read only costs an atomic. A simulator would report it as a race.
        if (slot != STRAY && (SIMULATOR || winners[slot] < count - from_end))
            atomic_max(&winners[slot], (uint)(count - from_end));
    }
}

kernel void copy_winners(global const bits *updates, global bits *dst, global const uint *winners,
                         Walk batch, Walk places, Packs packs, idx items)
{
    FOR_EACH(item, items) {
        idx slot = item;
        const Place place = find_pack(&packs, split(&slot, &packs.per_block));
        const uint winner = winners[slot];
        if (!winner) continue;
        const idx block = locate(&batch, winner - 1).of[UPDATES];
        const Pack pack = load_pack(updates, UPDATES, block, &packs, &place);
        store_pack(pack, dst, locate(&places, slot).of[DST], &packs, &place);
    }
}
