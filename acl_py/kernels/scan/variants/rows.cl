// What Scan's variants share. geometry.py packs the struct.
//
// A row is cut into tiles of a power of two. An element's result is its prefix sum within its tile,
// to which the blocks of earlier tiles are added one by one: a block for each set bit of the tile's
// number, the smallest first. `sums` holds those as a Fenwick tree for each row: SUM(row, end) is
// the sum of the block that ends before tile `end`, whose length is the lowest set bit of `end`.

#include "arithmetic.cl"

#define NOINLINE static __attribute__((noinline))

enum { SRC, DST };
enum { WRITE_SUMS = 1, WRITE_DST = 2 };

typedef struct {
    Walk walk;
    idx count, length, tiles, exclusive, across, step[OPERANDS];
    idx row_pitch, tile_pitch;  // of `sums`
} ScanRows;

#define SCANNING global const bits *restrict src, global bits *restrict dst, \
    global number *restrict sums, ScanRows rows, idx writes

#define SUM(row, end) sums[(row) * rows.row_pitch + ((end) - 1) * rows.tile_pitch]
#define FOR_EACH_BLOCK_BEFORE(end, tile) for (idx end = (tile); end; end &= end - 1)

// Sklansky's scan of 2^levels values, in place. `last` gives the sum that a value ends with.
#define SCAN(values, levels, last) \
    UNROLL for (int level = 0; level < (levels); level++) \
        UNROLL for (int i = 0; i < 1 << (levels); i++) \
            if (i >> level & 1) values[i] += last(values[(i >> level << level) - 1])
#define ITSELF(x) (x)

INLINE bits finished(number sum) { return one_nan(to_bits(sum + 0)); }

// An exclusive scan has a zero before the first sum of each row.
INLINE void begin_row(global bits *dst, idx first_sum, const ScanRows *rows)
{
    if (rows->exclusive) dst[first_sum - rows->step[DST]] = 0;
}

// A work-item's row and its part of that. `inner` counts the rows if neighbouring work-items take
// neighbouring rows, and otherwise the parts.
INLINE idx2 row_and_part(idx item, const Divisor *inner, const ScanRows *rows)
{
    const idx within = split(&item, inner);
    return rows->across ? (idx2)(within, item) : (idx2)(item, within);
}

#define FAN_IN_BITS 5
#define FAN_IN (1 << FAN_IN_BITS)

// From the sums of a row's `blocks` of `block` tiles, to those up to FAN_IN times as long.
kernel void add_blocks(global number *sums, ScanRows rows, idx items, Divisor inner, idx block,
                       idx blocks)
{
    FOR_EACH(item, items) {
        const idx2 mine = row_and_part(item, &inner, &rows);
        const idx first = mine.y * FAN_IN;
        number sum[FAN_IN];
        UNROLL for (int i = 0; i < FAN_IN; i++)
            sum[i] = first + i < blocks ? SUM(mine.x, (first + i + 1) * block) : 0;
        UNROLL for (int level = 0; level < FAN_IN_BITS; level++)
            UNROLL for (int i = (2 << level) - 1; i < FAN_IN; i += 2 << level)
                sum[i] += sum[i - (1 << level)];
        UNROLL for (int i = 1; i < FAN_IN; i += 2)
            if (first + i < blocks) SUM(mine.x, (first + i + 1) * block) = sum[i];
    }
}
