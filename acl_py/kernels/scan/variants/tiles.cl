// A team of 2^team_bits work-items scans a tile, each taking ITEMS neighbouring elements. Those
// pass through local memory, so that memory is coalesced at any alignment and in either direction.
// Only a team that is the whole work-group has tiles before its own.

#include "rows.cl"

#define GROUP 256
#define ITEM_BITS (SIZE == 8 ? 3 : 4)
#define ITEMS (1 << ITEM_BITS)
#define PADDED(i) ((i) + (i) / (2 * ITEMS))  // against bank conflicts
#define STAGED(own, i) stage[PADDED(own) + PADDED(i)]  // for two numbers with no bit in common

// With a step that is known to be 1, a work-item's addresses are constants apart.
#define ELEMENT(of_, o) \
    (is_dense ? of_ + at.of[o] + first + (i << team_bits) : of_ + (at.of[o] + position * rows.step[o]))[0]

#if !GPU  // PoCL compiles this kernel in less than half the time if the walk's loop is not in it
NOINLINE Offsets locate_apart(Walk walk, idx i) { return locate(&walk, i); }
#define locate(walk, i) locate_apart(*(walk), i)
#endif

typedef struct {
    number stage[GROUP * ITEMS + GROUP / 2], totals[2][GROUP], blocks[8 * sizeof(idx)];
} Memory;

INLINE void scan_tiles(SCANNING, const Divisor *inner, idx team_bits, bool is_dense,
                       local Memory *memory)
{
    local number *stage = memory->stage, *blocks = memory->blocks;
    const uint me = get_local_id(0), member = me & ((1u << team_bits) - 1);
    const uint staged = (me - member) * ITEMS + member;
    const idx teams = GROUP >> team_bits, count = rows.count * rows.tiles;
    for (idx base = get_group_id(0) * teams; base < count; base += get_num_groups(0) * teams) {
        // Going backwards leaves the first tiles in the cache, for the next pass.
        const idx item = is_dense && writes == WRITE_SUMS ? count - 1 - base : base + (me >> team_bits);
        const idx2 mine = row_and_part(item < count ? item : base, inner, &rows);
        const idx row = mine.x, tile = mine.y, first = (tile << team_bits) * ITEMS + member;
        const idx length = item < count ? rows.length : 0;
        const Offsets at = locate(&rows.walk, row);

        number sum[ITEMS];
        UNROLL for (uint i = 0; i < ITEMS; i++) {
            const idx position = first + (i << team_bits);
            sum[i] = position < length ? to_number(ELEMENT(src, SRC)) : 0;
        }
        if (writes == WRITE_DST && me < 8 * sizeof(idx) && tile >> me & 1)
            blocks[me] = SUM(row, tile >> me << me);
        UNROLL for (uint i = 0; i < ITEMS; i++) STAGED(staged, i << team_bits) = sum[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] = STAGED(me * ITEMS, i);
        SCAN(sum, ITEM_BITS, ITSELF);

        number total = sum[ITEMS - 1];  // of the 2^level work-items that this one is among
        _Pragma("unroll 1") for (uint level = 0; level < team_bits; level++) {
            memory->totals[level & 1][me] = total;
            barrier(CLK_LOCAL_MEM_FENCE);
            const number other = memory->totals[level & 1][me ^ 1u << level];
            total += other;
            if (writes == WRITE_DST && me >> level & 1)
                UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] += other;
        }

        if (writes == WRITE_DST) {
            FOR_EACH_BLOCK_BEFORE(end, tile) {
                const number block = blocks[popcount(~end & (end - 1))];
                UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] += block;
            }
            UNROLL for (uint i = 0; i < ITEMS; i++) STAGED(me * ITEMS, i) = sum[i];
        } else if (member == 0 && tile + 1 < rows.tiles) {
            SUM(row, tile + 1) = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (writes == WRITE_DST && item < count) {
            if (first == 0) begin_row(dst, at.of[DST], &rows);
            UNROLL for (uint i = 0; i < ITEMS; i++) {
                const idx position = first + (i << team_bits);
                const bits result = finished(STAGED(staged, i << team_bits));
                if (position < length) ELEMENT(dst, DST) = result;
            }
        }
        if (is_dense) return;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// With constants in place of arguments, long and dense rows take half the instructions.
#define TILES_KERNEL(name, writes_, bits_, is_dense) \
    FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) \
    void name(SCANNING, Divisor inner, idx team_bits) \
    { \
        local Memory memory; \
        scan_tiles(src, dst, sums, rows, writes_, &inner, bits_, is_dense, &memory); \
    }
TILES_KERNEL(tiles, writes, team_bits, false)
TILES_KERNEL(dense_sums, WRITE_SUMS, 8, true)
TILES_KERNEL(dense_scan, WRITE_DST, 8, true)
