// For GPUs, with `update`: find the last index of each slot, then copy only those blocks.

#include "../include/packs.cl"
#include "indices.cl"

INLINE idx slot_of(global const void *indices, const Walk *batch, const Indexing *how, idx i)
{
    return find_target(indices, locate(batch, i).of[INDICES], how, 0, how->dtype, how->components);
}

// winners[slot] becomes 1 + the number of its last index. An index that the next one repeats needs
// no atomic. With `contended` slots, most others need none either, if we go backwards and look.
kernel void find_winners(global const void *indices, Walk batch, idx count, Indexing how,
                         idx contended, global uint *winners)
{
    FOR_EACH(from_end, count) {
        const idx next = count - from_end, slot = slot_of(indices, &batch, &how, next - 1);
        if (slot == STRAY || (from_end && slot == slot_of(indices, &batch, &how, next))) continue;
        // A stale read only costs an atomic. A simulator would report it as a race.
        if (SIMULATOR || !contended || winners[slot] < next)
            atomic_max(&winners[slot], (uint)next);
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

#define SEVERAL 4

// The same for evenly spaced blocks of whole packs, each one row. Starts and steps count packs.
// With so little to compute, a work-item has the registers to keep several loads in flight.
kernel void copy_winning_rows(global const uint4 *restrict updates, global uint4 *restrict dst,
                              global const uint *restrict winners, idx updates_start,
                              idx updates_step, idx dst_start, idx dst_step, Divisor per_block,
                              idx items)
{
    const idx apart = get_local_size(0);
    for (idx first = get_group_id(0) * apart * SEVERAL + get_local_id(0); first < items;
         first += get_global_size(0) * SEVERAL) {
        idx slot[SEVERAL], column[SEVERAL];
        uint winner[SEVERAL];
        uint4 pack[SEVERAL];
        UNROLL for (int n = 0; n < SEVERAL; n++) {
            slot[n] = first + n * apart;
            column[n] = split(&slot[n], &per_block);
            winner[n] = first + n * apart < items ? winners[slot[n]] : 0;
        }
        UNROLL for (int n = 0; n < SEVERAL; n++)
            if (winner[n])
                pack[n] = updates[updates_start + (winner[n] - 1) * updates_step + column[n]];
        UNROLL for (int n = 0; n < SEVERAL; n++)
            if (winner[n]) dst[dst_start + slot[n] * dst_step + column[n]] = pack[n];
    }
}
