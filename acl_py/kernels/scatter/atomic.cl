// For GPUs, where order does not matter: updates go to dst, or to a copy of it, by atomics.

#include "merging.cl"

// Each work-group takes BATCH elements for each of its work-items at a time. A work-item keeps back
// a sum for as long as its target stays the same, so that equal indices do not queue at one address.
#define SCATTER(space, into, in_table) \
    idx held_target = STRAY; \
    bits held = IDENTITY; \
    for (idx first = get_group_id(0) * get_local_size(0) * BATCH + get_local_id(0); first < elements; \
         first += get_global_size(0) * BATCH) { \
        idx target[BATCH]; \
        bits partial[BATCH], old[BATCH]; \
        fetch(updates, indices, &batch, &how, start, &block, &width, first, elements, in_table, target, partial); \
        UNROLL for (int b = 0; b < BATCH; b++) \
            old[b] = EXTREME && target[b] != STRAY ? PEEK(into + target[b]) : 0; \
        UNROLL for (int b = 0; b < BATCH; b++) { \
            if (target[b] == STRAY || !changes(old[b], partial[b])) continue; \
            if (EXTREME || FLOAT_SUM) { \
                MERGE(space, into + target[b], partial[b]); \
            } else if (target[b] == held_target) { \
                held = merge(held, partial[b]); \
            } else { \
                if (held_target != STRAY) MERGE(space, into + held_target, held); \
                held_target = target[b], held = partial[b]; \
            } \
        } \
    } \
    if (held_target != STRAY) MERGE(space, into + held_target, held)

kernel void direct(global const bits *updates, global const void *indices, global bits *dst,
                   Walk batch, Indexing how, idx start, Walk block, Divisor width, idx elements)
{
    SCATTER(global, dst, false);
}

#if !FLOAT_SUM
// For a small dst: each work-group gathers into a table in local memory, then merges that once.
kernel void privately(global const bits *updates, global const void *indices, global bits *dst,
                      Walk batch, Indexing how, Walk block, Divisor width, idx elements,
                      Walk places, local bits *table, idx table_size)
{
    const idx start = 0;
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) table[i] = IDENTITY;
    barrier(CLK_LOCAL_MEM_FENCE);
    SCATTER(local, table, true);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0))
        merge_into_dst(dst, &places, &block, &width, i, table[i]);
}
#endif
