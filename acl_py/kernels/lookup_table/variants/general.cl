#define OPERANDS 3
#define FLOAT_INDICES
#include "element.cl"
#include "indices.cl"

// `walk` is over dst, indices and the start of each element's table in src. `table` walks from
// there to a position, as src's operand: with "xyf" that can take up to three strides.
kernel void general(global const bits *restrict src, global const void *restrict indices,
                    global bits *restrict dst, Walk walk, idx count, Indexing how, Walk table)
{
    const idx group = get_local_size(0), stride = get_global_size(0) * BATCH;
    for (idx i = get_group_id(0) * group * BATCH + get_local_id(0); i < count; i += stride) {
        Offsets at[BATCH];
        idx index_at[BATCH], position[BATCH];
        bits value[BATCH];
        UNROLL for (int b = 0; b < BATCH; b++) {
            at[b] = locate(&walk, min(i + b * group, count - 1));
            index_at[b] = at[b].of[1];
        }
        find_targets(indices, index_at, &how, 0, position);
        UNROLL for (int b = 0; b < BATCH; b++) {
            const idx from = at[b].of[2] + locate(&table, position[b]).of[2];
            value[b] = position[b] == STRAY ? 0 : src[from];
        }
        UNROLL for (int b = 0; b < BATCH; b++)
            if (i + b * group < count) dst[at[b].of[0]] = value[b];
        if (count - i <= stride) break;  // or 32 bits could wrap
    }
}
