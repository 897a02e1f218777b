// The check behind bounds="raise": sets a flag if any index is outside its axis.

#define OPERANDS 1
#define FLOAT_INDICES
#include "indices.cl"

// A GPU's neighbouring work-items take neighbouring indices, and a CPU's take long runs.
kernel void find_strays(global uint *flag, global const void *indices, Walk walk, idx count,
                        Indexing how)
{
    bool found = false;
#define IS_STRAY(dtype, components) \
    (find_target(indices, locate(&walk, i).of[0], &how, 0, dtype, components) == STRAY)
#if GPU
    FOR_EACH(i, count) found |= IS_STRAY(how.dtype, how.components);
#else
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
#define SCAN(dtype, components) \
    for (idx i = mine.x; i < mine.y; i++) found |= IS_STRAY(dtype, components);
    SPECIALISE(how, SCAN)
#endif
    if (found) atomic_or(flag, 1);
}
