// Sets every element of a tensor to zero, and leaves its padding alone.

#include "addressing.cl"

INLINE ulong apply(ulong a, ulong b, ulong c) { return 0; }

#include "elementwise/loops.cl"
