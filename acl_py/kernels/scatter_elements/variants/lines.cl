// For CPUs: each task takes some lines through their indices in order.

#include "../include/along_axis.cl"

kernel void apply_lines(LINES, idx length)
{
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    for (idx line = mine.x; line < mine.y; line++) {
        const Offsets start = locate(&lines, line);
#define APPLY(dtype) \
    for (idx i = 0; i < length; i++) { \
        const idx target = TARGET(i, dtype); \
        if (target != STRAY) combine_into(dst + target, UPDATE_AT(i)); \
    }
        FOR_INDEX_DTYPE(APPLY)
    }
}
