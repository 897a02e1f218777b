// The (key, payload) pairs of radix_sort.cl.

#include "addressing.cl"

#define DROPPED (~(idx)0)  // the key of a pair that is left out
#define CARRIED (SIZE <= 4)  // whether a lone element is its own payload, in place of its offset
