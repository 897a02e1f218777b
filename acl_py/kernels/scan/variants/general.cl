#include "rows.cl"

#define TILE_BITS 4
#define TILE (1 << TILE_BITS)

kernel void general(SCANNING, Divisor inner)
{
    FOR_EACH(item, rows.count * rows.tiles) {
        const idx2 mine = row_and_part(item, &inner, &rows);
        const idx row = mine.x, tile = mine.y, first = tile * TILE;
        const Offsets at = locate(&rows.walk, row);
        number sum[TILE];
        UNROLL for (int i = 0; i < TILE; i++) {
            const idx offset = at.of[SRC] + (first + i) * rows.step[SRC];
            sum[i] = first + i < rows.length ? to_number(src[offset]) : 0;
        }
        SCAN(sum, TILE_BITS, ITSELF);
        if (writes == WRITE_SUMS) {
            if (tile + 1 < rows.tiles) SUM(row, tile + 1) = sum[TILE - 1];
            continue;
        }
        FOR_EACH_BLOCK_BEFORE(end, tile) {
            const number block = SUM(row, end);
            UNROLL for (int i = 0; i < TILE; i++) sum[i] += block;
        }
        if (tile == 0) begin_row(dst, at.of[DST], &rows);
        UNROLL for (int i = 0; i < TILE; i++) {
            const idx offset = at.of[DST] + (first + i) * rows.step[DST];
            if (first + i < rows.length) dst[offset] = finished(sum[i]);
        }
    }
}
