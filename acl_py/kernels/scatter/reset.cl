// For include_self=False: writes the reduction's identity to each element that an index picks.
// Work-items that meet at an element all write the same bits.

#include "element.cl"
#include "indices.cl"

enum { INDICES, DST };

// Each work-item takes `strip` updates of one row.
kernel void reset(global const void *restrict indices, global bits *restrict dst, ulong identity,
                  Indexing how, Walk rows, idx length, idx indices_step, idx dst_step, idx strip,
                  Divisor per_row, idx count)
{
#define TARGET(j) \
    find_target(indices, at.of[INDICES] + (j) * indices_step, &how, at.of[DST] + (j) * dst_step, \
                how.dtype, how.components)
    FOR_EACH(item, count) {
        idx row = item;
        const idx first = split(&row, &per_row) * strip, end = min(first + strip, length);
        const Offsets at = locate(&rows, row);
        if (indices_step == 0 && dst_step == 1) {
            const idx target = TARGET(first);
            if (target == STRAY) continue;
            for (size_t j = 0; j < end - first; j++) (dst + target)[j] = identity;
        } else for (idx j = first; j < end; j++) {
            const idx target = TARGET(j);
            if (target != STRAY) dst[target] = identity;
        }
    }
}
