#include "element.cl"

// The walk has the shuffled axis as two, which src and dst nest in opposite orders.
kernel void general(global const bits *src, global bits *dst, Walk walk, idx count)
{
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        dst[at.of[0]] = src[at.of[1]];
    }
}
