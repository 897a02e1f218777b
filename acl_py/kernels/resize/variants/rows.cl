// For CPUs. A tile is BAND rows of `wide` columns, each of `deep` elements along `depth`: the axis,
// if there is one, that lies inside the columns in memory.

#include "pass.cl"

typedef struct {
    Walk planes;
    idx depth, depth_step[2], deep, wide, chunks, blocks, bands, count;
} Tiles;

// Offsets are signed and 64 bits wide here, or the compiler cannot see that a loop is contiguous.
#if WIDE
#define SIGNED_STEP(step) ((long)(step))
#else
#define SIGNED_STEP(step) ((long)(int)(step))
#endif

#define EACH(i, count) for (long i = 0; i < (count); i++)

INLINE number read_number(global const bits *src, long at, bool numbers)
{
    return numbers ? ((global const number *)src)[at] : to_number(src[at]);
}

INLINE void write_number(global bits *dst, long at, bool numbers, number value)
{
    if (numbers) ((global number *)dst)[at] = value;
    else dst[at] = result_of(value);
}

INLINE long at_most(long count, long most) { return count < most ? count : most; }

kernel void rows(PASS, Tiles tiles)
{
    const long column_in = SIGNED_STEP(pass.columns.step[SRC]);
    const long in = SIGNED_STEP(tiles.depth_step[SRC]);
    const long column_out = SIGNED_STEP(pass.columns.step[DST]);
    const long out = SIGNED_STEP(tiles.depth_step[DST]);
    const bool from_numbers = READS_NUMBERS(pass), to_numbers = WRITES_NUMBERS(pass);
    number lines[FUSED_TAPS][LINE], total[LINE];
    FOR_MINE(tile, tiles.count) {
        const idx block = tile / tiles.chunks, band = block / tiles.blocks;
        const idx front = tile % tiles.chunks * tiles.deep;
        const idx left = block % tiles.blocks * tiles.wide, top = band % tiles.bands * BAND;
        const long deep = at_most(tiles.depth - front, tiles.deep);
        const long wide = at_most(pass.columns.places - left, tiles.wide), length = wide * deep;
        Offsets plane = locate(&tiles.planes, band / tiles.bands);
        plane.of[SRC] += front * in;
        plane.of[DST] += front * out + left * column_out;
        long held[FUSED_TAPS];
        EACH(slot, FUSED_TAPS) held[slot] = -1;

        for (idx y = top; y < top + BAND && y < pass.rows.places; y++) {
            EACH(i, length) total[i] = NO_TERMS;
            EACH(j, TAPS(pass.rows)) {
                const idx row = pass.columns.taps * pass.columns.places + j * pass.rows.places + y;
                const uint index = indices[row];
                number *line = lines[index % FUSED_TAPS];
                if (held[index % FUSED_TAPS] != index) {
                    held[index % FUSED_TAPS] = index;
                    const long start = plane.of[SRC] + index * pass.rows.step[SRC];
                    EACH(i, length) line[i] = NO_TERMS;
                    EACH(k, TAPS(pass.columns)) {
                        const long first = k * pass.columns.places + left;
#define ADD(x, c) line[(x) * deep + (c)] = add_term(line[(x) * deep + (c)], WEIGHT(first + (x)), \
    read_number(src, start + indices[first + (x)] * column_in + (c) * in, from_numbers))
                        if (deep == 1) EACH(x, wide) ADD(x, 0);
                        else EACH(x, wide) EACH(c, deep) ADD(x, c);
                    }
                }
                EACH(i, length) total[i] = add_term(total[i], WEIGHT(row), line[i]);
            }
            const long to = plane.of[DST] + y * pass.rows.step[DST];
            if (column_out == deep && (deep == 1 || out == 1))
                EACH(i, length) write_number(dst, to + i, to_numbers, total[i]);
            else EACH(x, wide) EACH(c, deep)
                write_number(dst, to + x * column_out + c * out, to_numbers, total[x * deep + c]);
        }
    }
}
