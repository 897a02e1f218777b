// Search trees in local memory.
//
// A tree is its samples in bit-reversed order. Each level then lies together, so the upper ones are
// in different banks, and a step down is a load, a comparison and the addition of a constant.

#include "keys.cl"

// The lowest `depth` bits backwards, for a depth below 16.
INLINE uint reversed(uint n, uint depth)
{
#if PTX
    asm("brev.b32 %0, %0;" : "+r"(n));
    return n >> 16 >> (16 - depth);
#else
    n = (n & 0x5555) << 1 | (n >> 1 & 0x5555);
    n = (n & 0x3333) << 2 | (n >> 2 & 0x3333);
    n = (n & 0x0f0f) << 4 | (n >> 4 & 0x0f0f);
    return ((n & 0xff) << 8 | n >> 8) >> (16 - depth);
#endif
}

// A node is named by its offset in bytes, which saves a multiplication at each step.
INLINE key at_node(local const key *trees, uint node)
{
    return *(local const key *)((local const uchar *)trees + node);
}

INLINE uint step_down(local const key *trees, uint node, int level, key bound)
{
    const uint next = node + ((uint)sizeof(key) << level);
    return at_node(trees, next) < bound ? next : node;
}
