// For CPUs, where each index picks one element: one tight loop over the indices.
//
// A single task works on dst itself. Several, which need a reduction that ignores order, each take
// a run of the indices into a table of their own, and `merge_tables` applies the tables to dst.

#include "reduce.cl"
#include "indices.cl"

kernel void points(global const bits *restrict updates, global const void *restrict indices,
                   global bits *restrict into, Walk batch, idx count, Indexing shared, idx start,
                   idx table_size)
{
    const Indexing how = shared;
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    into += get_global_id(0) * table_size;
    for (idx slot = 0; slot < table_size; slot++) into[slot] = IDENTITY;

    // A row of the batch is a run of indices with constant steps.
    const bool linear = !batch.inner_axes;
    const idx length = linear ? count : batch.inner[0].size.value;
    const idx index_step = linear ? batch.outer_stride[INDICES] : batch.inner[0].stride[INDICES];
    const idx update_step = linear ? batch.outer_stride[UPDATES] : batch.inner[0].stride[UPDATES];
    for (idx i = mine.x; i < mine.y;) {
        const idx run = min(length - i % length, mine.y - i);
        const Offsets at = locate(&batch, i);
#define APPLY(dtype, components) \
    for (idx j = 0; j < run; j++) { \
        const idx target = find_target(indices, at.of[INDICES] + j * index_step, &how, start, dtype, components); \
        if (target != STRAY) into[target] = combine(into[target], updates[at.of[UPDATES] + j * update_step]); \
    }
        SPECIALISE(how, APPLY)
        i += run;
    }
}

kernel void merge_tables(global const bits *tables, idx table_count, idx table_size,
                         global bits *dst, Walk places, idx slots)
{
    const idx2 mine = share(slots, get_global_id(0), get_global_size(0));
    for (idx slot = mine.x; slot < mine.y; slot++) {
        global bits *place = dst + locate(&places, slot).of[DST];
        bits value = *place;
        for (idx table = 0; table < table_count; table++) value = merge(value, tables[table * table_size + slot]);
        *place = value;
    }
}
