// For GPUs, with a small dst: each work-group reduces into a table in local memory, and then merges
// that into dst once.

#include "../include/atomic_updates.cl"
#include "vectors.cl"

#define PRIVATISING global const bits *updates, global const void *indices, global bits *dst, \
    Walk batch, Indexing how, Walk block, Divisor width, idx elements, Walk places, \
    local bits *table, idx table_size

INLINE void clear(local bits *table, idx size)
{
    for (idx i = get_local_id(0); i < size; i += get_local_size(0)) table[i] = IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void merge_table(global bits *dst, const Walk *block, const Divisor *width,
                        const Walk *places, local const bits *table, idx size)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx i = get_local_id(0); i < size; i += get_local_size(0)) {
        idx slot = i;
        const idx within = locate(block, split(&slot, width)).of[DST];
        global bits *place = dst + (locate(places, slot).of[DST] + within);
        if (changes(EXTREME ? PEEK(place) : 0, table[i])) MERGE(global, place, table[i]);
    }
}

kernel void privatised(PRIVATISING)
{
    const idx start = 0;
    clear(table, table_size);
    SEND_ELEMENTS(local, table, true, NO_HOT_SLOT);
    merge_table(dst, &block, &width, &places, table, table_size);
}

// For single elements, and int32 or int64 indices of one component, both dense and aligned.
INLINE void fetch_run(global const bits *updates, global const void *indices, const Walk *batch,
                      const Indexing *how, idx first, idx elements, idx target[SEVERAL],
                      bits partial[SEVERAL])
{
    const idx from = batch->start[UPDATES] + first, at = batch->start[INDICES] + first;
    long4 index;
    if (LIKELY(first + 4 <= elements)) {
        vstore4(*(global const bits4 *)(updates + from), 0, partial);
        index = how->dtype == I32 ? convert_long4(((global const int4 *)indices)[at / 4])
                                  : ((global const long4 *)indices)[at / 4];
    } else FOR_SEVERAL(n) {
        const idx i = min((idx)n, elements - first - 1);
        partial[n] = i == n ? updates[from + i] : IDENTITY;
        index = (long4)(index.s123, load_index(indices, at + i, how->dtype == I32 ? I32 : I64));
    }
    FOR_SEVERAL(n) {
        target[n] = resolve(index.s0, how->size[0], how), index = index.s1230;
        partial[n] = combine(IDENTITY, partial[n]);
    }
}

kernel void privatised_runs(PRIVATISING)
{
    clear(table, table_size);
    BEGIN_SENDING;
    FOR_EACH(run, (elements + 3) / 4) {
        idx target[SEVERAL];
        bits partial[SEVERAL];
        fetch_run(updates, indices, &batch, &how, 4 * run, elements, target, partial);
        SEND_SEVERAL(local, table)
    }
    END_SENDING(local, table);
    merge_table(dst, &block, &width, &places, table, table_size);
}
