// A shuffle whose src and dst have different innermost axes: other layouts, or many long groups.
//
// An element's offset is the sum of a column's and a row's. Columns follow dst's memory and rows
// follow src's, and each may run through several axes, as the two halves of the channels do.

#include "element.cl"

#define EACH (SIDE * SIDE / GROUP)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void transpose(global const bits *restrict src, global bits *restrict dst, Walk columns, idx width,
               Walk rows, idx height, Divisor across)
{
    local bits square[SIDE][SIDE + (SIZE < 4 ? 4 / SIZE : 1)];  // a column is in different banks
    local Offsets column_at[SIDE], row_at[SIDE];
    const uint id = get_local_id(0), lane = id % SIDE, first = id / SIDE;
    idx top = get_group_id(0);
    const idx left = split(&top, &across) * SIDE;
    top *= SIDE;
    // Not `first == 0`: Intel's CPU runtime miscompiles the two tests if they are of one variable.
    if (id < SIDE) column_at[lane] = locate(&columns, left + lane);
    if (first == 1) row_at[lane] = locate(&rows, top + lane);
    barrier(CLK_LOCAL_MEM_FENCE);

    bits held[EACH];
    UNROLL for (int n = 0; n < EACH; n++) {
        const uint x = first + n * (GROUP / SIDE);
        const bool inside = left + x < width && top + lane < height;
        held[n] = inside ? src[column_at[x].of[1] + row_at[lane].of[1]] : 0;
    }
    UNROLL for (int n = 0; n < EACH; n++) square[first + n * (GROUP / SIDE)][lane] = held[n];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (int n = 0; n < EACH; n++) {
        const uint y = first + n * (GROUP / SIDE);
        if (left + lane < width && top + y < height)
            dst[column_at[lane].of[0] + row_at[y].of[0]] = square[lane][y];
    }
}
