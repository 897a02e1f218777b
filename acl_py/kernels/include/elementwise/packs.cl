// The loop for GPUs where no input is transposed.

#include "prefetch.cl"

// A row's packs begin where dst's offset is a multiple of `align`, so some at its ends may lie
// partly or wholly outside it. A work-item takes one from each of `depth` rows. Those are `period`
// apart, a power of two after which dst's alignment repeats, so that an input which is the same for
// all rows is loaded once. If `rest` is not 0, one more row of that length follows the others.
kernel void packs(BUFFERS, Planes planes, Divisor across, Divisor down, idx align, idx depth,
                  idx period, idx rest, idx count)
{
    FOR_EACH(i, count) {
        idx plane = i;
        const idx nominal = split(&plane, &across) * PACK;
        const idx band = split(&plane, &down) - (rest != 0);
        idx top = (band & -period) * depth + (band & (period - 1)), width = planes.width;
        idx end = min(top + depth * period, planes.height);
        if (band == (idx)-1) top = planes.height, end = top + 1, width = rest;
        Offsets at = place(&planes, plane, top, nominal);
        const idx back = planes.step[0] == 1 ? (at.of[0] - nominal) & (align - 1) : 0;
        if (nominal + PACK <= back || nominal >= width + back) continue;
        const idx left = width + back - nominal;
        const int low = max(back, nominal) - nominal, high = min(left, (idx)PACK);
        const bool margins = nominal >= back + PACK && left >= 2 * PACK;
        UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] -= back * planes.step[o];
        Lanes x[4];
        for (idx row = top; row < end; row += period) {
            FOR_INPUTS(o) if (row == top || planes.pitch[o]) {
                const idx step = planes.step[o];
                x[o] = load_lanes(SOURCE(o), at.of[o], step, SIZE_OF(o), low, high, margins);
            }
            const Lanes result = apply_lanes(x AND_ARGUMENTS);
            store_lanes(dst, at.of[0], planes.step[0], low, high, &result);
            UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += period * planes.pitch[o];
        }
    }
}

#define DEPTH 2
#define AHEAD (1 << 18)  // packs. A prefetch keeps memory busy during a long `apply`.

// One row of `count` aligned packs, in which an input's step is 1 or 0. A work-item takes DEPTH.
kernel void dense_packs(BUFFERS, Offsets start, Offsets step, idx count)
{
    const idx apart = get_local_size(0);
    for (idx i = get_group_id(0) * apart * DEPTH + get_local_id(0); i < count;
         i += get_global_size(0) * DEPTH) {
        Lanes x[DEPTH][4];
        UNROLL for (int d = 0; d < DEPTH; d++) if (i + d * apart < count) FOR_INPUTS(o) {
            const idx at = start.of[o] + (i + d * apart) * PACK;
            const int size = SIZE_OF(o);
#if LONG_CHAIN
            if (step.of[o] && i + d * apart + AHEAD < count)
                PREFETCH(SOURCE(o) + (size_t)(at + AHEAD * PACK) * size);
#endif
            if (step.of[o]) load_words(x[d][o].word, SOURCE(o) + (size_t)at * size, PACK * size);
            else x[d][o] = load_lanes(SOURCE(o), start.of[o], 0, size, 0, PACK, false);
        }
        UNROLL for (int d = 0; d < DEPTH; d++) if (i + d * apart < count) {
            const Lanes result = apply_lanes(x[d] AND_ARGUMENTS);
            const idx at = start.of[0] + (i + d * apart) * PACK;
            store_words(dst + (size_t)at * SIZE_0, result.word, PACK * SIZE_0);
        }
    }
}
