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

// A few results at a time, so that their biases are loaded together. One that does not exist is
// worked out as the nearest that does, since a branch would part those loads.
INLINE void store_tile(const Arguments *a, const Tile *tile, const Ways *ways, uint item,
                       local const Quad totals[HEIGHT][ACROSS + 1], local const idx *row_dst)
{
#ifdef POCL_DEVICE_ADDRESS_BITS  // pip's PoCL miscompiles the batches
    FOR(i, 4 * ROWS) {
        const uint r = (item + i * ITEMS) / WIDTH, c = item % WIDTH;
        const idx m = tile->top + r, n = tile->left + c;
        if (r < tile->rows && c < tile->columns)
            store(a, result_at(a->product, &tile->at, row_dst[r], m, n), SLOT(totals[r], c));
    }
#else
#define BATCH LESSER(4, ROWS)
#define FIND(i, r, c, run) \
    const idx m = tile->top + LESSER(r, tile->rows - 1); \
    const idx n = tile->left + LESSER(c, tile->columns - run); \
    const Offsets at = result_at(a->product, &tile->at, row_dst[r], m, n); \
    to[i] = at.of[DST], exists[i] = (r < tile->rows) & (c < tile->columns); \
    if (SIMULATOR && !exists[i]) continue  // where dst is the bias, it would see a race
    idx to[4];
    bool exists[4];
    if (ways->dst_in_quads) _Pragma("unroll 1") for (uint first = 0; first < ROWS; first += BATCH) {
        Results results[BATCH];
        FOR(i, BATCH) {
            const uint r = item / ACROSS + (first + i) * DOWN, c = item % ACROSS * 4;
            FIND(i, r, c, 4);
            results[i] = to_results(a, at, a->product->step, totals[r][c / 4]);
        }
        FOR(i, BATCH) if (exists[i]) *(global Results *)(a->dst + to[i]) = results[i];
    }
    else _Pragma("unroll 1") for (uint first = 0; first < 4 * ROWS; first += 4) {
        Result results[4];
        FOR(i, 4) {
            const uint e = item + (first + i) * ITEMS;
            const uint r = ways->dst_down ? e % HEIGHT : e / WIDTH;
            const uint c = ways->dst_down ? e / HEIGHT : e % WIDTH;
            FIND(i, r, c, 1);
            results[i] = to_result(a, SLOT(totals[r], c), at.of[BIAS], SCALE_OF(at));
        }
        FOR(i, 4) if (exists[i]) a->dst[to[i]] = results[i];
    }
#endif
}

FOR_GPUS kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void tiles(PRODUCT, Ways ways, Divisor across, Divisor down, Divisor blocks, idx duty,
           global Quad *parts, AFFINITY)
{
    local union { Stage stage[STAGES]; Quad totals[HEIGHT][ACROSS + 1]; } memory;
    local idx row_dst[HEIGHT];
    local uint arrived;
    const Arguments a = ARGUMENTS;
    const uint item = get_local_id(0);
    idx matrix = get_group_id(0);
    const idx block = duty == MERGE ? 0 : split(&matrix, &blocks), serial = matrix;
    const idx first = block * DOT_BLOCK * TERMS;
    Tile tile;
    tile.left = split(&matrix, &across) * WIDTH, tile.top = split(&matrix, &down) * HEIGHT;
    tile.rows = product.height - tile.top, tile.columns = product.width - tile.left;
    tile.at = matrix_at(&product, matrix);
    tile.end = duty == WHOLE ? product.depth : LESSER(first + DOT_BLOCK * TERMS, product.depth);
    const idx steps = duty == MERGE ? 0 : (tile.end - first + STEP * TERMS - 1) / (STEP * TERMS);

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
    local const Quad *own_lhs = pinned_quad(memory.stage->lhs[Y_OF(item)]);
    local const Quad *own_rhs = pinned_quad(&memory.stage->rhs[0][X_OF(item)]);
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
