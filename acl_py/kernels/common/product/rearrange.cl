#include "element.cl"

kernel void rearrange(global const bits *restrict src, global bits *restrict dst, Walk walk,
                      idx count)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        dst[at.of[0]] = src[at.of[1]];
    }
}
