// For GPUs. A work-group takes HEIGHT x WIDTH results. Their terms pass through STAGES stages in
// local memory, of which one is multiplied while the others fill.

#include "fetch.cl"
#include "affinity.cl"

// A tile's terms may be split into blocks, each with a work-group that writes its sums to `parts`.
// Those are merged by the last of them to finish, or by another launch.
enum { WHOLE, SPLIT_AND_MERGE, SPLIT, MERGE };

// Whether the other work-groups that share this counter have finished, and their writes can be
// read. The counter is then 0 again. OpenCL 1.2 promises no such thing, so this is for PTX.
INLINE bool is_last(global uint *counter, uint groups, local uint *arrived)
{
#if PTX
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (!get_local_id(0)) asm volatile(
        "membar.gl; atom.global.inc.u32 %0, [%1], %2; membar.gl;"
        : "=r"(*arrived) : "l"(counter), "r"(groups - 1) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
    return *arrived == groups - 1;
}

FOR_GPUS kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void tiles(PRODUCT, Ways ways, Divisor across, Divisor down, Divisor blocks, idx duty,
           idx stagger, global Quad *parts, AFFINITY)
{
    local union { Stage stage[STAGES]; Quad totals[HEIGHT][ACROSS + 1]; } memory;
    local idx row_dst[HEIGHT];
    local uint arrived;
    const Arguments a = ARGUMENTS;
    const uint item = get_local_id(0);
    idx serial = get_group_id(0);
    const idx block = duty == MERGE ? 0 : split(&serial, &blocks);
    const idx first = block * DOT_BLOCK * TERMS;
    Tile tile = tile_at(&product, serial, &across, &down);
    if (duty != WHOLE) tile.end = LESSER(first + DOT_BLOCK * TERMS, product.depth);
    const idx steps = duty == MERGE ? 0 : (tile.end - first + STEP * TERMS - 1) / (STEP * TERMS);

#if PTX >= 70
    // The first four on each of `stagger` compute units start a microsecond apart. In step, they
    // would all wait for memory at once, and so would those that follow them.
    if (serial < 4 * stagger)
        asm volatile("nanosleep.u32 %0;" : : "r"((uint)serial / (uint)stagger * 1000));
#endif
    Row row[FETCHED_ROWS];
    FOR(i, FETCHED_ROWS) {
        row[i] = row_at(&a, &tile.at, LESSER(tile.top + FETCHED_ROW(i), product.height - 1));
        if (item % QUADS == 0) row_dst[FETCHED_ROW(i)] = row[i].dst;
    }
#if QUANTIZED
    local Lines lines;
    begin_lines(&a, &tile.at, tile.top, tile.left, item, &lines);
#endif

    Quad sum[ROWS], earlier[ROWS];  // of this block, and of those before it
    EACH_SUM sum[i].of[j] = earlier[i].of[j] = 0;
    Share share;
    if (HAS_WHOLE_STEPS) share = share_of(&tile, &ways, row, item, memory.stage);
    const idx whole = ways.lhs_in_quads && ways.rhs_pitch ? (tile.end - first) / STEP : 0;
    local const Quad *own_lhs = pinned_address(memory.stage->lhs[Y_OF(item)]);
    local const Quad *own_rhs = pinned_address(&memory.stage->rhs[0][X_OF(item)]);
    uint stage = 0;
    _Pragma("unroll 1") for (idx step = 0; step < steps + STAGES - 1; step++) {
        await_copies(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        const idx k = first + step * STEP * TERMS;
        if (HAS_WHOLE_STEPS && step < whole) {
            fetch_whole(&a, &ways, &share, k, stage);
        } else if (step < steps) {
            fetch_lhs(&a, &tile, &ways, row, k, item, &memory.stage[stage]);
            fetch_rhs(&a, &tile, &ways, k, item, &memory.stage[stage]);
        }
        end_copies();
        stage = stage == STAGES - 1 ? 0 : stage + 1;
        if (step < STAGES - 1) continue;
        multiply(own_lhs + stage * STAGE_QUADS, own_rhs + stage * STAGE_QUADS, item, sum);
#if QUANTIZED
        add_to_lines(&a, &memory.stage[stage], item, &lines);
#else
        if ((step + 2 - STAGES) % (DOT_BLOCK / STEP) == 0)
            EACH_SUM earlier[i].of[j] += sum[i].of[j], sum[i].of[j] = 0;
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_SUM sum[i].of[j] += earlier[i].of[j];
#if QUANTIZED
    take_out_zeros(&lines, item, sum);
#endif

    if (duty != WHOLE) {
        parts += (size_t)serial * blocks.value * ROWS * ITEMS + item;
        if (duty != MERGE) FOR(i, ROWS) parts[(block * ROWS + i) * ITEMS] = sum[i];
        if (duty == SPLIT) return;
        if (PTX && duty == SPLIT_AND_MERGE)
            if (!is_last(&affinity->taken[serial], blocks.value, &arrived)) return;
        EACH_SUM sum[i].of[j] = 0;
        IN_ORDER _Pragma("unroll 2") for (idx each = 0; each < blocks.value; each++) FOR(i, ROWS) {
            const Quad part = parts[(each * ROWS + i) * ITEMS];
            FOR(j, 4) sum[i].of[j] += part.of[j];
        }
    }
    FOR(i, ROWS) memory.totals[ROW_OF(Y_OF(item), i)][X_OF(item)] = sum[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    store_tile(&a, &tile, &ways, item, memory.totals, row_dst);
}
