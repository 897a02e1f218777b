// An update stays on its own line along the axis, so lines share nothing and need no atomics.

#define OPERANDS 3
#include "../../scatter/include/reduce.cl"
#include "indices.cl"

enum { OF_UPDATES, OF_INDICES, OF_DST };

#define LINES global const bits *restrict updates, global const void *restrict indices, \
    global bits *restrict dst, Walk lines, idx count, Indexing how, idx updates_step, \
    idx indices_step
#define TARGET(i, dtype) \
    find_target(indices, start.of[OF_INDICES] + (i) * indices_step, &how, start.of[OF_DST], \
                dtype, 1)
#define UPDATE_AT(i) updates[start.of[OF_UPDATES] + (i) * updates_step]
#define FOR_INDEX_DTYPE(loop) \
    if (how.dtype == I32) { loop(I32) } else if (how.dtype == I64) { loop(I64) } \
    else { loop(how.dtype) }
