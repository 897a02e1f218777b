#include "place.cl"

kernel void channels(POOLING, Runs runs)
{
    pool_channels(dst, src, positions, &planes, &runs, false);
}

kernel void packed_channels(POOLING, Runs runs)
{
    pool_channels(dst, src, positions, &planes, &runs, true);
}

// A row takes `steps` steps: one for each place whose window holds padding, and one for each run of
// the `interior` places that begin at `left`. There are `count` segments of `segment` steps.
kernel void rows(POOLING, idx count, idx left, idx interior, idx steps, idx segment)
{
    const Side *across = &planes.side[2];
    const idx segments = (steps + segment - 1) / segment, runs = (interior + WIDTH - 1) / WIDTH;
    Offsets apart, together;
    for (int o = 0; o < OPERANDS; o++) {
        apart.of[o] = across->step[o] * (reads(o) ? across->stride : 1);
        together.of[o] = 0;
    }
    const bool loads_packed = !GPU && apart.of[SRC] == 1;
    const bool stores_packed = !GPU && apart.of[DST] == 1;
    FOR_MINE(i, count) {
        idx rest = i / segments;
        const idx first = (i - rest * segments) * segment;
        const idx y = split(&rest, &planes.side[1].places);
        const idx z = split(&rest, &planes.side[0].places);
        Place row = plane_at(&planes, rest / planes.channels, rest % planes.channels);
        move(&row, &planes, 0, z);
        move(&row, &planes, 1, y);
        for (idx step = first; step < first + segment && step < steps; step++) {
            Place place = row;
            if (step - left < runs) {
                const idx2 run = run_of(step - left, interior);
                move(&place, &planes, 2, left + run.x);
                // Writing the overlap again is quicker, and safe if this work-item wrote it.
                const idx skip = step > first ? 0 : run.y;
                pool(dst, src, positions, &planes, &place, apart, skip,
                     loads_packed, stores_packed);
            } else {
                move(&place, &planes, 2, step < left ? step : step - runs + interior);
                pool(dst, src, positions, &planes, &place, together, WIDTH - 1, false, false);
            }
        }
    }
}
