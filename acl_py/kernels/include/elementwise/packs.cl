// The loop for GPUs where no input is transposed.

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
        const idx band = split(&plane, &down) - (rest != 0);
        idx top = (band & -period) * depth + (band & (period - 1)), width = planes.width;
        idx end = min(top + depth * period, planes.height);
        if (band == (idx)-1) top = planes.height, end = top + 1, width = rest;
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
            const Lanes result = apply_lanes(x AND_ARGUMENTS);
            store_lanes(dst, at.of[0], planes.step[0], low, high, &result);
            UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += period * planes.pitch[o];
        }
    }
}
