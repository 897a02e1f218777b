// A loop for GPUs that transposes inputs in registers.

typedef struct { Lanes row[PACK]; } Square;

#define FOR_ROWS(r) UNROLL for (int r = 0; r < PACK; r++)

// A transposed input is read by columns, and then rearranged into rows.
INLINE Square load_square(Source base, idx at, idx step, idx pitch, int size, int2 extent)
{
    const bool transposed = IS_TRANSPOSED(step, pitch);
    if (transposed) extent = extent.yx, pitch = step, step = 1;
    Square read = {{{{0}}}}, result = read;
    FOR_ROWS(r) if (r < extent.y)
        read.row[r] = load_lanes(base, at + r * pitch, step, size, 0, extent.x, 0);
    if (!transposed) return read;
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
            const Lanes result = apply_lanes(x AND_ARGUMENTS);
            store_lanes(dst, at.of[0] + r * planes.pitch[0], planes.step[0], 0, extent.x, &result);
        }
    }
}
