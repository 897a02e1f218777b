// For GPUs. A work-group takes HEIGHT x WIDTH results, and each work-item ROWS x COLUMNS of them,
// in squares of 4. The terms pass through local memory STEP slots at a time, while the next are
// fetched.

#include "product.cl"

#define DOWN (HEIGHT / ROWS)
#define ACROSS (WIDTH / COLUMNS)
#define ITEMS (DOWN * ACROSS)
#define APART (ITEMS / STEP)  // a work-item fetches one slot of rows or columns this far apart
#define FETCHED_ROWS (HEIGHT / APART)
#define FETCHED_COLUMNS (WIDTH / APART)

#if GPU
#define FOR EACH
#else  // where unrolling would only slow the compiler
#define FOR(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#endif

// A slot holds one term, or four quantised ones as unsigned bytes. Their zero points are then taken
// out at the end, which needs the sum of each row and each column.
#if QUANTIZED
#define TERMS 4
INLINE uint add_products(uint x, uint y, uint sum)
{
#if PTX >= 61
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));
#else
    EACH(i, 4) sum += (x >> 8 * i & 255) * (y >> 8 * i & 255);
#endif
    return sum;
}
#define FETCH_LHS(slot, row, term, wanted) \
    slot = slot << 8 | \
           (wanted & is_inside(&product, &row, &term, 0) ? lhs[row.lhs + term.lhs] ^ FLIP(&a, LHS) \
                                                         : row.zero)
#define FETCH_RHS(slot, column, term, wanted) slot = slot << 8 | \
    (wanted ? rhs[column.rhs + term.rhs] ^ FLIP(&a, RHS) : 0)
#else
#define TERMS 1
#define add_products multiply_add
#define FETCH_LHS(slot, row, term, wanted) slot = lhs_at(&a, &row, &term, wanted)
#define FETCH_RHS(slot, column, term, wanted) slot = rhs_at(&a, &column, &term, wanted)
#endif

typedef struct __attribute__((aligned(16))) { Total of[4]; } Quad;

typedef union {
    struct { Quad lhs[STEP][HEIGHT / 4 + 1], rhs[STEP][WIDTH / 4 + 1]; } side[2];
    Total totals[4 * DOWN][4 * ACROSS + 1];
} Tile;

// Which way neighbouring work-items go through each operand, so that their accesses coalesce.
typedef struct { idx lhs_by_term, rhs_by_term, dst_down; } Directions;

INLINE idx part_at(const Product *p, idx down, idx block, idx matrix, idx m, idx n)
{
    const idx within = down ? n * p->height + m : m * p->width + n;
    return (block * p->count + matrix) * p->height * p->width + within;
}

// With `blocks` above 1, each block of terms has work-groups of its own, which write `parts`.
FOR_GPUS kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void tiles(PRODUCT, Directions way, Divisor across, Divisor down, Divisor blocks,
           global Total *parts)
{
    local Tile tile;
    local idx row_dst[HEIGHT];
    const Arguments a = ARGUMENTS;
    const uint item = get_local_id(0), x = item % ACROSS, y = item / ACROSS;
    idx matrix = get_group_id(0);
    const idx left = split(&matrix, &across) * WIDTH, top = split(&matrix, &down) * HEIGHT;
    const idx block = split(&matrix, &blocks), first = block * DOT_BLOCK;
    const idx end = blocks.value > 1 ? LESSER(first + DOT_BLOCK, product.depth) : product.depth;
    const Offsets at = matrix_at(&product, matrix);

    const uint lhs_term = way.lhs_by_term ? item % STEP : item / APART;
    const uint rhs_term = way.rhs_by_term ? item % STEP : item / APART;
    const uint lhs_line = way.lhs_by_term ? item / STEP : item % APART;
    const uint rhs_line = way.rhs_by_term ? item / STEP : item % APART;
#define ROW(i) (lhs_line + i * APART)
#define COLUMN(j) (rhs_line + j * APART)
    Row row[FETCHED_ROWS];
    Column column[FETCHED_COLUMNS];
    FOR(i, FETCHED_ROWS) {
        row[i] = row_at(&a, &at, LESSER(top + ROW(i), product.height - 1));
        if (!lhs_term) row_dst[ROW(i)] = row[i].dst;
    }
    FOR(j, FETCHED_COLUMNS)
        column[j] = column_at(&a, &at, LESSER(left + COLUMN(j), product.width - 1));

#if QUANTIZED
    local uint row_sum[HEIGHT], row_zero[HEIGHT], column_sum[WIDTH], column_zero[WIDTH];
    uint own_rows[FETCHED_ROWS] = {0}, own_columns[FETCHED_COLUMNS] = {0};
    FOR(i, FETCHED_ROWS) if (!lhs_term) row_sum[ROW(i)] = 0, row_zero[ROW(i)] = row[i].zero;
    FOR(j, FETCHED_COLUMNS)
        if (!rhs_term) column_sum[COLUMN(j)] = 0, column_zero[COLUMN(j)] = column[j].zero;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    Total sum[ROWS][COLUMNS], next_lhs[FETCHED_ROWS] = {0}, next_rhs[FETCHED_COLUMNS] = {0};
    FOR(i, ROWS) FOR(j, COLUMNS) sum[i][j] = 0;
    // The sum of the blocks before. It is seldom used, so an index that the compiler cannot know
    // keeps it out of the registers. `block` is 0 whenever it is used.
    Total earlier[ROWS * COLUMNS];
#define EARLIER(i, j) earlier[block + i * COLUMNS + j]

#define FETCH(k) FOR(t, TERMS) { \
        const idx left_k = k + t * STEP + lhs_term, right_k = k + t * STEP + rhs_term; \
        const Term u = term_at(&product, left_k), v = term_at(&product, right_k); \
        FOR(i, FETCHED_ROWS) FETCH_LHS(next_lhs[i], row[i], u, (left_k < end)); \
        FOR(j, FETCHED_COLUMNS) FETCH_RHS(next_rhs[j], column[j], v, (right_k < end)); \
    }

    FETCH(first)
    uint side = 0;
    idx k = first;
    do {
        local Total *to_lhs = (local Total *)tile.side[side].lhs[lhs_term];
        local Total *to_rhs = (local Total *)tile.side[side].rhs[rhs_term];
        FOR(i, FETCHED_ROWS) to_lhs[ROW(i)] = next_lhs[i];
        FOR(j, FETCHED_COLUMNS) to_rhs[COLUMN(j)] = next_rhs[j];
#if QUANTIZED
        FOR(i, FETCHED_ROWS)
            own_rows[i] = add_products(next_lhs[i], 0x01010101, own_rows[i] - 4 * row[i].zero);
        FOR(j, FETCHED_COLUMNS)
            own_columns[j] = add_products(next_rhs[j], 0x01010101, own_columns[j]);
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
        k += STEP * TERMS;
        FETCH(k)
        const bool is_idle = ROWS == 4 && top + 4 * y >= product.height;  // as in a flat product
        if (!is_idle) FOR(t, STEP) {
            Quad u[ROWS / 4], v[COLUMNS / 4];
            FOR(i, ROWS / 4) u[i] = tile.side[side].lhs[t][i * DOWN + y];
            FOR(j, COLUMNS / 4) v[j] = tile.side[side].rhs[t][j * ACROSS + x];
            FOR(i, ROWS) FOR(j, COLUMNS)
                sum[i][j] = add_products(u[i / 4].of[i % 4], v[j / 4].of[j % 4], sum[i][j]);
        }
        if (!QUANTIZED && k % DOT_BLOCK == 0 && k < end) FOR(i, ROWS) FOR(j, COLUMNS) {
            EARLIER(i, j) = (k > DOT_BLOCK ? EARLIER(i, j) : 0) + sum[i][j];
            sum[i][j] = 0;
        }
        side ^= 1;
    } while (k < end);
#if QUANTIZED
    FOR(i, FETCHED_ROWS) atomic_add(&row_sum[ROW(i)], own_rows[i]);
    FOR(j, FETCHED_COLUMNS) atomic_add(&column_sum[COLUMN(j)], own_columns[j]);
#endif

    // The results go through local memory, a square of each work-item's at a time.
    const uint r0 = way.dst_down ? item % (4 * DOWN) : item / (4 * ACROSS);
    const uint c0 = way.dst_down ? item / (4 * DOWN) : item % (4 * ACROSS);
    const uint r_step = way.dst_down ? 0 : DOWN / 4, c_step = way.dst_down ? ACROSS / 4 : 0;
    const bool has_earlier = !QUANTIZED && end - first > DOT_BLOCK;
    _Pragma("unroll 1") for (uint pass = 0; pass < ROWS * COLUMNS / 16; pass++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR(i, ROWS) FOR(j, COLUMNS)
            if (i / 4 * (COLUMNS / 4) + j / 4 == pass)
                tile.totals[4 * y + i % 4][4 * x + j % 4] =
                    (has_earlier ? EARLIER(i, j) : 0) + sum[i][j];
        barrier(CLK_LOCAL_MEM_FENCE);
        const uint above = pass / (COLUMNS / 4) * 4 * DOWN,
                   before = pass % (COLUMNS / 4) * 4 * ACROSS;
        _Pragma("unroll 1") for (uint some = 0; some < 16; some += 4) FOR(e, 4) {
            const uint r = r0 + (some + e) * r_step, c = c0 + (some + e) * c_step;
            const idx m = top + above + r, n = left + before + c;
            if (m >= product.height || n >= product.width) continue;
            Total total = tile.totals[r][c];
#if QUANTIZED
            total -= row_zero[above + r] * column_sum[before + c] +
                     column_zero[before + c] * row_sum[above + r];
#endif
            if (blocks.value > 1)
                parts[part_at(&product, way.dst_down, block, matrix, m, n)] = total;
            else store(&a, result_at(&product, &at, row_dst[above + r], m, n), total);
        }
    }
}

kernel void add_parts(PRODUCT, idx down, Divisor fast, Divisor slow, idx blocks,
                      global const Total *restrict parts)
{
    const Arguments a = ARGUMENTS;
    const idx size = product.count * product.height * product.width;
    FOR_EACH(i, size) {
        Total total = 0;
        IN_ORDER _Pragma("unroll 4")
        for (idx block = 0; block < blocks; block++) total += parts[block * size + i];
        idx matrix = i;
        const idx inner = split(&matrix, &fast), outer = split(&matrix, &slow);
        const idx m = down ? inner : outer, n = down ? outer : inner;
        const Offsets at = matrix_at(&product, matrix);
        store(&a, result_at(&product, &at, row_at(&a, &at, m).dst, m, n), total);
    }
}
