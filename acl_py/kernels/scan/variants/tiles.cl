// A team of 2^team_bits work-items scans a tile, each taking ITEMS neighbouring elements. Those
// pass through local memory, so that memory is coalesced at any alignment and in either direction.
// Only a team that is the whole work-group has tiles before its own.

#include "rows.cl"

#define GROUP 256
#define ITEM_BITS (ONE_PASS ? 5 : SIZE == 8 ? 3 : 4)
#define ITEMS (1 << ITEM_BITS)
#define PADDED(i) ((i) + (i) / (SIZE == 8 ? 16 : 32))  // against bank conflicts
#define STAGED(own, i) (stage + PADDED(own))[PADDED(i)]  // for numbers with no bit in common

// With a step that is known to be 1, a work-item's addresses are constants apart.
#define ELEMENT(of_, o) (is_dense ? of_ + at.of[o] + first + (i << team_bits) \
                                  : of_ + (at.of[o] + (first + (i << team_bits)) * rows.step[o]))[0]
#define EXISTS (i << team_bits < left)

#if !GPU  // PoCL compiles this kernel in less than half the time if the walk's loop is not in it
NOINLINE Offsets locate_apart(Walk walk, idx i) { return locate(&walk, i); }
#define locate(walk, i) locate_apart(*(walk), i)
#endif

typedef struct {
    number stage[PADDED(GROUP * ITEMS)], totals[2][GROUP], blocks[8 * sizeof(idx)];
} Memory;

// In ONE_PASS, a tile waits for the blocks before it. `sums` starts as zeros, and holds the
// complement of each sum's bits, which is 0 only for a NaN that another can stand for.
INLINE number awaited(global number *sum)
{
    volatile global uint *word = (volatile global uint *)sum;
    uint found;
    do found = PTX ? *word : atomic_or(word, 0);
    while (!found);
    return as_float(~found);
}

// The block that ends with a tile is its own total, and the blocks of its number's lowest ones.
INLINE void publish(global number *sums, ScanRows rows, idx row, idx tile, number total)
{
    IN_ORDER for (idx bit = 1; tile & bit; bit *= 2) total += awaited(&SUM(row, tile & -bit));
    atomic_xchg((global uint *)&SUM(row, tile + 1), max(~as_uint((float)total), 1u));
}

INLINE void scan_tiles(SCANNING, const Divisor *inner, idx team_bits, bool is_dense, idx group,
                       local Memory *memory)
{
    local number *stage = memory->stage, *blocks = memory->blocks;
    const uint me = get_local_id(0), member = me & ((1u << team_bits) - 1);
    const uint staged = (me - member) * ITEMS + member;
    const idx teams = GROUP >> team_bits, count = rows.count * rows.tiles;
    for (idx base = group * teams; base < count; base += get_num_groups(0) * teams) {
        // Going backwards leaves the first tiles in the cache, for the next pass.
        const idx item = is_dense && writes == WRITE_SUMS ? count - 1 - base : base + (me >> team_bits);
        const idx2 mine = row_and_part(item < count ? item : base, inner, &rows);
        const idx row = mine.x, tile = mine.y, first = (tile << team_bits) * ITEMS + member;
        const idx left = item < count && first < rows.length ? rows.length - first : 0;
        const Offsets at = locate(&rows.walk, row);

        number sum[ITEMS];
        UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] = EXISTS ? to_number(ELEMENT(src, SRC)) : 0;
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
            if (writes & WRITE_DST && me >> level & 1)
                UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] += other;
        }

        if (ONE_PASS) {
            const uint bit = me - GROUP / 2;  // so that those do not hold up the first
            if (!me && tile + 1 < rows.tiles) publish(sums, rows, row, tile, total);
            if (bit < 8 * sizeof(idx) && tile >> bit & 1)
                blocks[bit] = awaited(&SUM(row, tile >> bit << bit));
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (writes & WRITE_DST) {
            FOR_EACH_BLOCK_BEFORE(end, tile) {
                const number block = blocks[popcount(~end & (end - 1))];
                UNROLL for (uint i = 0; i < ITEMS; i++) sum[i] += block;
            }
            UNROLL for (uint i = 0; i < ITEMS; i++) STAGED(me * ITEMS, i) = sum[i];
        } else if (member == 0 && tile + 1 < rows.tiles) {
            SUM(row, tile + 1) = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (writes & WRITE_DST && item < count) {
            if (first == 0) begin_row(dst, at.of[DST], &rows);
            UNROLL for (uint i = 0; i < ITEMS; i++) {
                const bits result = finished(STAGED(staged, i << team_bits));
                if (EXISTS) ELEMENT(dst, DST) = result;
            }
        }
        if (is_dense) return;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#if !ONE_PASS
// With constants in place of arguments, long and dense rows take half the instructions.
#define TILES_KERNEL(name, writes_, bits_, is_dense) \
    FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) \
    void name(SCANNING, Divisor inner, idx team_bits) \
    { \
        local Memory memory; \
        scan_tiles(src, dst, sums, rows, writes_, &inner, bits_, is_dense, get_group_id(0), \
                   &memory); \
    }
TILES_KERNEL(tiles, writes, team_bits, false)
TILES_KERNEL(dense_sums, WRITE_SUMS, 8, true)
TILES_KERNEL(dense_scan, WRITE_DST, 8, true)

#else
// Tiles are dealt out as work-groups start, so that one waits only for those that are running.
FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void one_pass(SCANNING, Divisor inner)
{
    local Memory memory;
    local uint ticket;
    if (!get_local_id(0)) ticket = atomic_inc((global uint *)sums + rows.count * rows.row_pitch);
    barrier(CLK_LOCAL_MEM_FENCE);
    scan_tiles(src, dst, sums, rows, WRITE_SUMS | WRITE_DST, &inner, 8, true, ticket, &memory);
}
#endif
