// Each work-item takes one element of the block through all the indices, in order.

#include "reduce.cl"
#include "indices.cl"

kernel void general(global const bits *updates, global const void *indices, global bits *dst,
                    Walk batch, idx count, Indexing how, idx dst_start, Walk block, idx width)
{
    FOR_EACH(element, width) {
        const Offsets within = locate(&block, element);
        for (idx i = 0; i < count; i++) {
            const Offsets at = locate(&batch, i);
            const idx target =
                find_target(indices, at.of[INDICES], &how, dst_start, how.dtype, how.components);
            if (target == STRAY) continue;
            global bits *place = dst + (target + within.of[DST]);
            *place = combine(*place, updates[at.of[UPDATES] + within.of[UPDATES]]);
        }
    }
}
