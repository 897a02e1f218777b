// For GPUs, with a small dst: each work-group reduces into a table in local memory, and then merges
// that into dst once.

#include "../include/atomic_updates.cl"

kernel void privatised(global const bits *updates, global const void *indices, global bits *dst,
                       Walk batch, Indexing how, Walk block, Divisor width, idx elements,
                       Walk places, local bits *table, idx table_size)
{
    const idx start = 0;
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) table[i] = IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    SEND_ELEMENTS(local, table, true, NO_HOT_SLOT);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) {
        idx slot = i;
        const idx within = locate(&block, split(&slot, &width)).of[DST];
        global bits *place = dst + (locate(&places, slot).of[DST] + within);
        if (changes(EXTREME ? PEEK(place) : 0, table[i])) MERGE(global, place, table[i]);
    }
}
