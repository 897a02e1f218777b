#include "element.cl"

kernel void copy(global const bits *src, global bits *dst, Walk walk, idx count)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        dst[at.of[0]] = src[at.of[1]];
    }
}
