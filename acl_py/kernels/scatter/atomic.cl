// For GPUs, where order does not matter: updates go to dst, or to a copy of it, by atomics.

#define SEVERAL 4  // as many as `find_targets` takes
#include "merging.cl"
#include "several.cl"

// Takes SEVERAL elements of updates to their targets and partial results. With `in_table`, a
// target is a place in a dense table of blocks, not in dst.
INLINE void fetch(global const bits *updates, global const void *indices, const Walk *batch,
                  const Indexing *how, idx start, const Walk *block, const Divisor *width,
                  idx first, idx elements, bool in_table, idx target[SEVERAL],
                  bits partial[SEVERAL])
{
    idx at[SEVERAL], within[SEVERAL];
    if (width->value == 1) {
        find_updates(batch, first, elements, at);
        FOR_SEVERAL(n) partial[n] = updates[at[n]];
        find_several(indices, batch, how, start, first, elements, target);
    } else {
        FOR_SEVERAL(n) {
            idx i = min(NTH(n), elements - 1);
            const idx element = split(&i, width);
            const Offsets inside = locate(block, element), outside = locate(batch, i);
            within[n] = in_table ? element : inside.of[DST];
            at[n] = outside.of[INDICES];
            partial[n] = updates[inside.of[UPDATES] + outside.of[UPDATES]];
        }
        find_targets(indices, at, how, start, target);
        FOR_SEVERAL(n) {
            const idx place = target[n] * (in_table ? width->value : 1) + within[n];
            target[n] = NTH(n) >= elements || target[n] == STRAY ? STRAY : place;
        }
    }
    FOR_SEVERAL(n) partial[n] = combine(IDENTITY, partial[n]);
}

// A work-item keeps back an integer sum for as long as its target stays the same, so that equal
// indices do not queue at one address.
#define SCATTER(space, into, in_table) \
    idx held_target = STRAY; \
    bits held = IDENTITY; \
    FOR_EACH_FIRST(elements) { \
        idx target[SEVERAL]; \
        bits partial[SEVERAL], old[SEVERAL]; \
        fetch(updates, indices, &batch, &how, start, &block, &width, first, elements, in_table, \
              target, partial); \
        FOR_SEVERAL(n) old[n] = EXTREME && target[n] != STRAY ? PEEK(into + target[n]) : 0; \
        FOR_SEVERAL(n) { \
            if (target[n] == STRAY || !changes(old[n], partial[n])) continue; \
            if (EXTREME || FLOAT_SUM) { \
                MERGE(space, into + target[n], partial[n]); \
            } else if (target[n] == held_target) { \
                held = merge(held, partial[n]); \
            } else { \
                if (held_target != STRAY) MERGE(space, into + held_target, held); \
                held_target = target[n], held = partial[n]; \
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
    for (idx i = get_local_id(0); i < table_size; i += get_local_size(0)) {
        idx slot = i;
        const idx within = locate(&block, split(&slot, &width)).of[DST];
        global bits *place = dst + (locate(&places, slot).of[DST] + within);
        if (changes(EXTREME ? PEEK(place) : 0, table[i])) MERGE(global, place, table[i]);
    }
}
#endif
