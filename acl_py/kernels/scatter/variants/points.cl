// For CPUs, where each index picks one element.
//
// A single task works on dst itself. Several, which need a reduction that ignores order, each take
// a run of the indices into a table of their own, and `merge_tables` applies the tables to dst.

#include "../include/chunks.cl"

#define AHEAD 24  // elements whose memory is asked for before it is needed

// For min and max a table holds ranks, so that the loop which cannot be vectorised is short.
#if REDUCTION == MIN || REDUCTION == MAX
INLINE bits to_entry(bits x) { return to_rank(x); }
INLINE bits from_entry(bits entry) { return from_rank(entry); }
INLINE bits add_entry(bits old, bits entry) { return old > entry ? old : entry; }
#else
INLINE bits to_entry(bits x) { return x; }
INLINE bits from_entry(bits entry) { return entry; }
INLINE bits add_entry(bits old, bits entry) { return combine(old, entry); }
#endif

kernel void points(global const bits *restrict updates, global const void *restrict indices,
                   global bits *restrict into, Walk batch, idx count, Indexing how, idx start,
                   idx table_size)
{
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    into += get_global_id(0) * table_size;
    for (size_t slot = 0; slot < table_size; slot++) into[slot] = to_entry(IDENTITY);

    idx target[CHUNK + AHEAD] = {0};
    bits value[CHUNK];
    for (idx i = mine.x; i < mine.y;) {
        const Chunk chunk = chunk_at(&batch, i, mine.y);
        const size_t n = chunk.count;
        const idx from = chunk.at.of[UPDATES], step = chunk.step.of[UPDATES];
        i += n;
        find_chunk(indices, &chunk, &how, start, target);
        if (step == 1) for (size_t j = 0; j < n; j++) value[j] = (updates + from)[j];
        else for (size_t j = 0; j < n; j++) value[j] = updates[from + (idx)j * step];
        if (table_size) {
            for (size_t j = 0; j < n; j++) value[j] = to_entry(value[j]);
#pragma unroll 4
            for (size_t j = 0; j < n; j++)
                if (target[j] != STRAY) into[target[j]] = add_entry(into[target[j]], value[j]);
        } else {
#pragma unroll 2
            for (size_t j = 0; j < n; j++) {
                PREFETCH(into + target[j + AHEAD]);
                if (target[j] != STRAY) combine_into(into + target[j], value[j]);
            }
        }
    }
}

kernel void merge_tables(global const bits *restrict tables, idx table_count, idx table_size,
                         global bits *restrict dst, Walk places, idx slots)
{
    const idx2 mine = share(slots, get_global_id(0), get_global_size(0));
    for (idx slot = mine.x; slot < mine.y;) {
        const Chunk chunk = chunk_at(&places, slot, mine.y);
        const size_t n = chunk.count;
        const idx at = chunk.at.of[DST], step = chunk.step.of[DST];
        bits value[CHUNK];
        for (size_t j = 0; j < n; j++) value[j] = dst[at + (idx)j * step];
        for (idx table = 0; table < table_count; table++) {
            global const bits *entries = tables + (size_t)table * table_size + slot;
            for (size_t j = 0; j < n; j++) value[j] = merge(value[j], from_entry(entries[j]));
        }
        for (size_t j = 0; j < n; j++) dst[at + (idx)j * step] = value[j];
        slot += n;
    }
}
