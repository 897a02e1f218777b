// For GPUs, where order does not matter: updates go to dst, or to a copy of it, by atomics.

#include "sending.cl"

kernel void by_element(SENDING)
{
    SEND_ELEMENTS(global, dst, false, NO_CROWD);
}

#if FLOAT_SUM && SIZE == 4
kernel void by_pack(SENDING)
{
    send_packs(updates, indices, dst, &batch, &how, start, &width, elements, NO_CROWD);
}
#endif

#if !FLOAT_SUM
// For a small dst: each work-group gathers into a table in local memory, then merges that once.
kernel void privately(global const bits *updates, global const void *indices, global bits *dst,
                      Walk batch, Indexing how, Walk block, Divisor width, idx elements,
                      Walk places, local bits *table, idx table_size)
{
    const idx start = 0;
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) table[i] = IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    SEND_ELEMENTS(local, table, true, NO_CROWD);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) {
        idx slot = i;
        const idx within = locate(&block, split(&slot, &width)).of[DST];
        global bits *place = dst + (locate(&places, slot).of[DST] + within);
        if (changes(EXTREME ? PEEK(place) : 0, table[i])) MERGE(global, place, table[i]);
    }
}
#endif
