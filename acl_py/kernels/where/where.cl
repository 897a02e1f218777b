#include "addressing.cl"

INLINE ulong apply(ulong a, ulong b, ulong c) { return a ? b : c; }

#include "elementwise/loops.cl"
