// For CPUs. A task takes a segment of `width` adjacent rows at a time, with vectors across them.

#include "runs.cl"

INLINE void combine_lanes(int by, Values left, Values right, idx width)
{
    EACH_PADDED(k, width) left[k] = COMBINE(by, left[k], right[k]);
}

INLINE void shift_lanes(Values x, Values centres, bool to_terms, idx width)
{
    EACH_PADDED(k, width) {
        const value y = shifted(x[k], centres[k]);
        x[k] = to_terms ? term(y) : y;
    }
}

// The totals of terms `first` to `first + 8` of rows that are neighbours in src, with no copy.
INLINE void totals_of_8(Values to, global const bits *restrict src, const Layout *layout,
                        idx top_row, idx width, idx first)
{
    const idx start = locate(&layout->rows, top_row).of[SRC];
    global const bits *from[8];
    _Pragma("unroll") for (int i = 0; i < 8; i++)
        from[i] = src + (idx)(start + locate(&layout->along, first + i).of[SRC]);
#define TWO(i) COMBINE(TOTAL_BY, to_value(from[i][k]), to_value(from[i + 1][k]))
    EACH(k, width) {
        const value a = TWO(0), b = TWO(2), c = TWO(4), d = TWO(6);
        const value left = COMBINE(TOTAL_BY, a, b), right = COMBINE(TOTAL_BY, c, d);
        to[k] = COMBINE(TOTAL_BY, left, right);
    }
}

// Leaves each row's total at the bottom of `stack`, which holds finished subtrees, `pitch` apart.
INLINE void lane_totals(int s, global value *stack, idx pitch, global value *centres,
                        global const bits *src, const Layout *layout, idx top_row, idx width,
                        idx first, idx count)
{
    global value *top = stack;
    const bool is_dense =
        !MAPS && step_of(&layout->rows, SRC) == 1 && run_from(&layout->rows, top_row) >= width;
    for (idx i = 0; i < count; top += pitch) {
        const int levels = is_dense && count - i >= 8 ? 3 : 0;
        if (levels) totals_of_8(top, src, layout, top_row, width, first + i);
        else load(top, src, locate(&layout->along, first + i), &layout->rows, top_row, width);
        if (MAPS && s == TOTAL) shift_lanes(top, centres, true, width);
        idx pairs = i >> levels;
        for (i += 1 << levels; i < count ? pairs & 1 : top > stack; pairs >>= 1, top -= pitch)
            combine_lanes(BY(s), top - pitch, top, width);
    }
    if (!count) EACH(k, width) stack[k] = neutral(BY(s));
}

// A task's room has the rows' centres, their scales, and the stack.
kernel void columns(ROW_WISE, idx span, global value *rooms, idx room_size, idx pitch, AFFINITY)
{
    TAKE_TASK(task);
    const Layout *layout = &described;
    global value *centre = rooms + (size_t)task * room_size;
    global value *scale = centre + pitch, *stack = scale + pitch;
    const idx strips = (layout->count + pitch - 1) / pitch;
    const idx2 mine = share(strips * segments, task, get_global_size(0));
    for (idx n = mine.x; n < mine.y; n++) {
        const idx row = n % strips * pitch, width = lesser(pitch, layout->count - row);
        const idx segment = n / strips, first = segment * span;
        const idx count = lesser(span, layout->length - first);
#define TOTALS_OF(s) lane_totals(s, stack, pitch, centre, src, layout, row, width, first, count)
        if (RUNS(CENTRE)) TOTALS_OF(CENTRE);
        if (CENTRED && stage != CENTRE) EACH(k, width)
            centre[k] = RUNS(CENTRE) ? centre_of(stack[k], count) : CENTRE_AT(row + k);
        if (RUNS(TOTAL)) TOTALS_OF(TOTAL);
#if MAPS
        if (RUNS(WRITE)) {
            EACH(k, width)
                scale[k] = RUNS(TOTAL) ? scale_of(stack[k], count, epsilon) : SCALE_AT(row + k);
            for (idx i = first; i < first + count; i++) {
                const Offsets start = locate(&layout->along, i);
                load(stack, src, start, &layout->rows, row, width);
                shift_lanes(stack, centre, false, width);
                store(IN_CONTEXT, stack, scale, 0, start, &layout->rows, row, width);
            }
            continue;
        }
#endif
        EACH(k, width) store_total(IN_CONTEXT, row + k, segment, stack[k]);
    }
}
