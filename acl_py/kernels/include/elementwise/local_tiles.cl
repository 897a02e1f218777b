// A loop for GPUs whose speed does not depend on alignment. A work-group of 256 takes a square
// tile, and reads each input an element at a time, in the direction in which that is contiguous.
// It takes only one: a loop over tiles costs registers, and 6% of the speed.

#define SIDE 64
#define STRIDE (256 / SIDE)
#define MINE (SIDE / STRIDE)
#define FOR_MINE(k) _Pragma("unroll") for (int k = 0; k < MINE; k++)

// In a kernel with barriers, PoCL 3.0 loses the private arrays of `place` if that is inlined.
#if GPU
INLINE
#else
__attribute__((noinline))
#endif
idx corner(const Planes *planes, idx plane, idx top, idx column, int operand)
{
    return place(planes, plane, top, column).of[operand];
}

kernel void local_tiles(BUFFERS, Planes planes, Divisor across, Divisor down)
{
    local uint tile[SIDE][SIDE + 1];
    const uint fast = get_local_id(0) % SIDE, slow = get_local_id(0) / SIDE;
    idx plane = get_group_id(0);
    const idx column = split(&plane, &across) * SIDE, top = split(&plane, &down) * SIDE;
    const idx width = planes.width - column, height = planes.height - top;

    uint word[4][2][MINE];  // the low and the high half of each input's elements
    FOR_INPUTS(o) {
        const bool transposed = IS_TRANSPOSED(planes.step[o], planes.pitch[o]);
        const idx near = transposed ? 1 : planes.step[o];
        const idx far = transposed ? planes.step[o] : planes.pitch[o];
        const idx start = corner(&planes, plane, top, column, o);
        const idx lines = fast >= (transposed ? height : width) ? 0 : transposed ? width : height;
        FOR_MINE(k) {
            const idx line = slow + k * STRIDE, from = start + fast * near + line * far;
            const ulong value = line < lines ? load(SOURCE(o), from, SIZE_OF(o)) : 0;
            word[o][0][k] = value, word[o][1][k] = value >> 32;
        }
    }
    FOR_INPUTS(o) _Pragma("unroll") for (int part = 0; part <= SIZE_OF(o) / 8; part++) {
        const bool transposed = IS_TRANSPOSED(planes.step[o], planes.pitch[o]);
        if (transposed) FOR_MINE(k) tile[slow + k * STRIDE][fast] = word[o][part][k];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (transposed) FOR_MINE(k) word[o][part][k] = tile[fast][slow + k * STRIDE];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const idx start = corner(&planes, plane, top, column, 0);
    FOR_MINE(k) {
        const idx row = slow + k * STRIDE;
        const idx to = start + fast * planes.step[0] + row * planes.pitch[0];
        ulong x[4] = {0};
        FOR_INPUTS(o) x[o] = (ulong)word[o][1][k] << 32 | word[o][0][k];
        if (fast < width && row < height)
            store(dst, to, SIZE_0, apply(x[1], x[2], x[3] AND_ARGUMENTS));
    }
}
