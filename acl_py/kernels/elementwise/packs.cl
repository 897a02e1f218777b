// The loops for GPUs.

#if LOOP == PACKS
// Packs begin where dst is aligned, so the first and the last of a row may stick out of it. A
// work-item takes one from each of `depth` rows. Those are `period` apart, a power of two after
// which dst's alignment repeats, so that an input which is the same for all rows is loaded once.
// If `rest` is not 0, one more row of that length follows the others.
kernel void packs(BUFFERS, Planes planes, Divisor across, Divisor down, idx depth, idx period,
                  idx rest, idx count)
{
    FOR_EACH(i, count) {
        idx plane = i;
        const idx nominal = split(&plane, &across) * PACK;
        const idx turn = split(&plane, &down) - (rest != 0);
        idx top = (turn & -period) * depth + (turn & (period - 1)), width = planes.width;
        idx end = min(top + depth * period, planes.height);
        if (turn == (idx)-1) top = planes.height, end = top + 1, width = rest;
        Offsets at = place(&planes, plane, top, nominal);
        const idx back = planes.step[0] == 1 ? at.of[0] % PACK : 0;
        if (nominal >= width + back) continue;
        const idx left = width + back - nominal;
        const int low = nominal ? 0 : back, high = min(left, (idx)PACK);
        const bool margins = nominal >= 2 * PACK && left >= 2 * PACK;
        UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] -= back * planes.step[o];
        Lanes x[4];
        for (idx row = top; row < end; row += period) {
            FOR_INPUTS(o) if (row == top || planes.pitch[o]) {
                const idx step = planes.step[o];
                x[o] = load_lanes(SOURCE(o), at.of[o], step, SIZE_OF(o), low, high, margins);
            }
            const Lanes result = apply_lanes(x);
            store_lanes(dst, at.of[0], planes.step[0], low, high, &result);
            UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += period * planes.pitch[o];
        }
    }
}

#else
typedef struct { Lanes row[PACK]; } Square;

#define FOR_ROWS(r) UNROLL for (int r = 0; r < PACK; r++)

// A transposed input is read by columns, and then turned.
INLINE Square load_square(Source base, idx at, idx step, idx pitch, int size, int2 extent)
{
    const bool turned = TURNED(step, pitch);
    if (turned) extent = extent.yx, pitch = step, step = 1;
    Square read = {{{{0}}}}, result = read;
    FOR_ROWS(r) if (r < extent.y)
        read.row[r] = load_lanes(base, at + r * pitch, step, size, 0, extent.x, 0);
    if (!turned) return read;
    FOR_ROWS(r) EACH_LANE(set_lane(&result.row[r], i, size, lane(&read.row[i], r, size)))
    return result;
}

// A work-item takes a square of PACK by PACK elements. Neighbours make up a tile of squares, so
// that together they use whole cache lines of an operand whichever way it lies.
kernel void tiles(BUFFERS, Planes planes, Divisor tile_width, Divisor tile_height, Divisor across,
                  Divisor down, idx count)
{
    FOR_EACH(i, count) {
        idx plane = i, column = split(&plane, &tile_width), top = split(&plane, &tile_height);
        column = (column + split(&plane, &across) * tile_width.value) * PACK;
        top = (top + split(&plane, &down) * tile_height.value) * PACK;
        if (column >= planes.width || top >= planes.height) continue;
        const int2 extent = (int2)((int)min(planes.width - column, (idx)PACK),
                                   (int)min(planes.height - top, (idx)PACK));
        const Offsets at = place(&planes, plane, top, column);
        Square in[4];
        FOR_INPUTS(o) in[o] = load_square(SOURCE(o), at.of[o], planes.step[o], planes.pitch[o],
                                          SIZE_OF(o), extent);
        FOR_ROWS(r) if (r < extent.y) {
            Lanes x[4];
            FOR_INPUTS(o) x[o] = in[o].row[r];
            const Lanes result = apply_lanes(x);
            store_lanes(dst, at.of[0] + r * planes.pitch[0], planes.step[0], 0, extent.x, &result);
        }
    }
}
#endif
