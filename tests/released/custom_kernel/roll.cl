#include "element.cl"  // `bits`, and from addressing.cl `idx`, `Walk`, `locate` and FOR_EACH

// Any layout: `walk` visits dst and src in step, one piece of the axis at a time.
kernel void piece(global const bits *src, global bits *dst, Walk walk, idx count)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        dst[at.of[0]] = src[at.of[1]];
    }
}

// Both contiguous, and rolled along the outermost axis: one rotation of all the elements.
kernel void rotate_all(global const bits *src, global bits *dst, idx src_start, idx dst_start,
                       idx shift, idx count)
{
    FOR_EACH(i, count) dst[dst_start + i] = src[src_start + (i < shift ? i + count : i) - shift];
}
