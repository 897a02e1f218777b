// Scans on a CPU's vectors. A task takes some of the rows, and one of `parts` of their tiles.

#include "rows.cl"

#define WIDTH 8
#define VECTOR_BITS 3
#define VECTORS (1 << VECTOR_BITS)  // in a tile, which then fits AVX2's registers

#undef UNROLL
#define UNROLL _Pragma("unroll")  // PoCL would keep the vectors in memory
#define EACH_VECTOR(i) UNROLL for (int i = 0; i < VECTORS; i++)

#if KIND == FLOAT && SIZE == 8
typedef double8 numbers;
#elif KIND == FLOAT
typedef float8 numbers;
#elif SIZE == 8
typedef ulong8 numbers;
#else
typedef uint8 numbers;
#endif
typedef numbers __attribute__((aligned(sizeof(number)))) Unaligned;
typedef union { numbers vector[VECTORS]; number lane[VECTORS * WIDTH]; } Tile;

// Part of a tile in memory: `lines` that are `pitch` apart, of `width` elements `step` apart.
#define PART long lines, long pitch, long width, long step

// A constant step lets a loop be vectorised.
#define FOR_EACH_ELEMENT(statement) \
    for (long line = 0; line < lines; line++) { \
        const long end = line * WIDTH + width; \
        long i = line * WIDTH, at = line * pitch; \
        if (step == 1) for (; i < end; i++, at++) statement; \
        else if (step == -1) for (; i < end; i++, at--) statement; \
        else for (; i < end; i++, at += step) statement; \
    }

// Inlined, these two would take registers from the loop over whole vectors.
NOINLINE void gather(Tile *restrict to, global const bits *restrict from, PART)
{
    EACH_VECTOR(i) to->vector[i] = 0;
    FOR_EACH_ELEMENT(to->lane[i] = to_number(from[at]))
}

NOINLINE void scatter(global bits *restrict to, const Tile *restrict from, PART)
{
    FOR_EACH_ELEMENT(to[at] = finished(from->lane[i]))
}

INLINE bool is_whole_vectors(PART)
{
    return SIZE == sizeof(number) && lines * width == VECTORS * WIDTH && step == 1;
}

INLINE void load(numbers *sum, global const bits *from, PART)
{
    if (is_whole_vectors(lines, pitch, width, step)) {
        EACH_VECTOR(i) sum[i] = *(global const Unaligned *)(from + i * pitch);
    } else {
        Tile tile;
        gather(&tile, from, lines, pitch, width, step);
        EACH_VECTOR(i) sum[i] = tile.vector[i];
    }
}

INLINE void store(global bits *to, const numbers *sum, PART)
{
    if (is_whole_vectors(lines, pitch, width, step)) {
        const numbers nan = to_number(QUIET_NAN);
        EACH_VECTOR(i) *(global Unaligned *)(to + i * pitch) = sum[i] != sum[i] ? nan : sum[i] + 0;
    } else {
        Tile tile;
        EACH_VECTOR(i) tile.vector[i] = sum[i];
        scatter(to, &tile, lines, pitch, width, step);
    }
}

INLINE idx at_most(idx most, idx count) { return count < most ? count : most; }

INLINE numbers scan_lanes(numbers v)
{
    const numbers none = 0;
    v += (numbers)(0, v.s0, 0, v.s2, 0, v.s4, 0, v.s6);
    v += (numbers)(none.s01, v.s11, none.s01, v.s55);
    return v + (numbers)(none.lo, v.s3333);
}

// From the tile's own prefix sums to dst. A task with whole rows has itself written the smaller
// blocks that end just before this tile, and so can write the block that ends with it.
#define FINISH_TILE(type, last, BLOCK, PLACE) \
    SCAN(sum, VECTOR_BITS, last); \
    if (writes & WRITE_SUMS && tile + 1 < rows.tiles) { \
        type total = last(sum[VECTORS - 1]); \
        for (idx block = 1; writes & WRITE_DST && tile & block; block *= 2) \
            total += BLOCK(tile + 1 - block); \
        BLOCK(tile + 1) = total; \
    } \
    if (writes & WRITE_DST) { \
        FOR_EACH_BLOCK_BEFORE(end, tile) { \
            const type block = BLOCK(end); \
            EACH_VECTOR(i) sum[i] += block; \
        } \
        store(dst + (at.of[DST] + first * rows.step[DST]), sum, PLACE(DST)); \
    }

#define MY_SHARES(count) \
    const idx part = get_global_id(0) % parts; \
    const idx2 mine = share(count, get_global_id(0) / parts, get_global_size(0) / parts); \
    const idx2 span = share(rows.tiles, part, parts)

#define LAST_LANE(v) (v).s7
#define ROW_SUM(end) SUM(row, end)
#define ALONG(o) 1, WIDTH, at_most(VECTORS * WIDTH, rows.length - first), rows.step[o]

// A vector holds neighbours in a row.
kernel void along(SCANNING, idx parts)
{
    MY_SHARES(rows.count);
    for (idx row = mine.x; row < mine.y; row++) {
        const Offsets at = locate(&rows.walk, row);
        if (writes & WRITE_DST && part == 0) begin_row(dst, at.of[DST], &rows);
        for (idx tile = span.x; tile < span.y; tile++) {
            const idx first = tile * VECTORS * WIDTH;
            numbers sum[VECTORS];
            load(sum, src + (at.of[SRC] + first * rows.step[SRC]), ALONG(SRC));
            EACH_VECTOR(i) sum[i] = scan_lanes(sum[i]);
            FINISH_TILE(number, LAST_LANE, ROW_SUM, ALONG)
        }
    }
}

#define STRIP_SUM(end) (*(global Unaligned *)&SUM(strip * WIDTH, end))
#define ACROSS(o) at_most(VECTORS, rows.length - first), rows.step[o], width, run.gap[o]

// A vector holds a strip of neighbouring rows. Those come in runs, which are `per_run` strips wide.
typedef struct { idx size, gap[OPERANDS]; } Run;

kernel void across(SCANNING, idx parts, Run run, idx per_run)
{
    MY_SHARES(rows.count / run.size * per_run);
    const idx first_run = mine.x / per_run, first_column = mine.x % per_run * WIDTH;
    for (idx tile = span.x; tile < span.y; tile++) {
        const idx first = tile * VECTORS;
        idx which = first_run, column = first_column;
        for (idx strip = mine.x; strip < mine.y; strip++, column += WIDTH) {
            if (column >= run.size) which++, column = 0;
            const Offsets at = locate(&rows.walk, which * run.size + column);
            const idx width = at_most(WIDTH, run.size - column);
            if (writes & WRITE_DST && tile == 0 && rows.exclusive)
                for (idx i = 0; i < width; i++)
                    begin_row(dst, at.of[DST] + i * run.gap[DST], &rows);
            numbers sum[VECTORS];
            load(sum, src + (at.of[SRC] + first * rows.step[SRC]), ACROSS(SRC));
            FINISH_TILE(numbers, ITSELF, STRIP_SUM, ACROSS)
        }
    }
}
