#define OPERANDS 3
#define FLOAT_INDICES
#include "element.cl"
#include "indices.cl"

// `walk` is over dst, indices and the start of each element's table in src. `table` walks from
// there to a position, as src's operand: with "xyf" that can take up to three strides.
kernel void general(global const bits *src, global const void *indices, global bits *dst, Walk walk,
                    idx count, Indexing how, Walk table)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        const idx position = resolve(load_index(indices, at.of[1], how.dtype), how.size[0], &how);
        dst[at.of[0]] = position == STRAY ? 0 : src[at.of[2] + locate(&table, position).of[2]];
    }
}
