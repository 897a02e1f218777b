// Writes out each update's whole index, for Scatter's variants to read.

#define OPERANDS 3
#include "indices.cl"

enum { UPDATES, INDICES, PLACE };

typedef struct { idx count; Divisor size[MAX_COMPONENTS]; } Components;

// PLACE counts through dst, and is then split into components. Those of a stray index lie beyond
// dst. If `copied` is not 0, the updates, of so many bytes, are laid side by side as well.
kernel void expand_indices(global const uchar *restrict updates,
                           global const void *restrict indices, global idx *restrict whole,
                           global uchar *restrict dense, Walk walk, idx count, Indexing how,
                           Components components, idx copied)
{
    const idx apart = get_local_size(0);
    for (idx first = get_group_id(0) * apart * BATCH + get_local_id(0); first < count;
         first += get_global_size(0) * BATCH) {
        Offsets at[BATCH];
        idx from[BATCH], along[BATCH];
        UNROLL for (int b = 0; b < BATCH; b++) {
            at[b] = locate(&walk, min(first + b * apart, count - 1));
            from[b] = at[b].of[INDICES];
        }
        find_targets(indices, from, &how, 0, along);
        UNROLL for (int b = 0; b < BATCH; b++) {
            const size_t i = first + b * apart;
            if (i >= count) break;
            global idx *index = whole + i * components.count;
            idx place = at[b].of[PLACE] + along[b];
            UNROLL for (int c = MAX_COMPONENTS - 1; c > 0; c--)
                if (c < components.count) index[c] = split(&place, &components.size[c]);
            index[0] = along[b] == STRAY ? STRAY : place;
            for (idx byte = 0; byte < copied; byte++)
                dense[i * copied + byte] = updates[(size_t)at[b].of[UPDATES] * copied + byte];
        }
    }
}
