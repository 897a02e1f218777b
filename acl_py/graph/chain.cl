#include "links.cl"

#define APPLY_TAKES Parameters
#define LONG_CHAIN 1

#include "elementwise/loops.cl"
