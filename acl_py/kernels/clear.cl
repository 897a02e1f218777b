// Sets every element of a tensor to zero, and leaves its padding alone.

#define OPERANDS 1
#include "element.cl"

// `rows` walks the starts of rows, each of `length.value` elements that are `stride` apart.
kernel void clear(global bits *dst, Walk rows, Divisor length, idx stride, idx count)
{
#if GPU
    FOR_EACH(i, count) {
        idx row = i;
        const idx column = split(&row, &length);
        dst[locate(&rows, row).of[0] + column * stride] = 0;
    }
#else
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    for (idx i = mine.x; i < mine.y;) {
        idx row = i;
        const idx column = split(&row, &length), run = min(length.value - column, mine.y - i);
        const idx at = locate(&rows, row).of[0] + column * stride;
        if (stride == 1) for (idx j = 0; j < run; j++) (dst + at)[j] = 0;
        else for (idx j = 0; j < run; j++) dst[at + j * stride] = 0;
        i += run;
    }
#endif
}
