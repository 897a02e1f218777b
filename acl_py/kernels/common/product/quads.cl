// For GPUs, where every access can be four neighbouring float32s. quads.py has the rules for that.

#include "product.cl"

#if GPU
#define FOR EACH
#else  // where unrolling would only slow the compiler
#define FOR(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
#endif

typedef struct __attribute__((aligned(16))) { float of[4]; } Quad;

INLINE Quad quad_at(global const Stored *from, idx at, bool wanted)
{
    const union { float4 whole; Quad quad; } x = {wanted ? *(global const float4 *)(from + at) : 0};
    return x.quad;
}

// Four results, whose biases are `apart`.
INLINE void store_quad(const Arguments *a, const Offsets at, idx apart, const Quad totals)
{
    union { uint4 whole; uint of[4]; } x;
    FOR(i, 4) x.of[i] = to_result(a, totals.of[i], (idx)(at.of[BIAS] + i * apart), 0);
    *(global uint4 *)(a->dst + at.of[DST]) = x.whole;
}

#ifdef HEIGHT
// As tiles.cl, with 8 x 8 results for a work-item. A term of rhs is `pitch` after the one before.
#define DOWN (HEIGHT / 8)
#define ACROSS (WIDTH / 8)
#define ITEMS (DOWN * ACROSS)
#define FETCHED_ROWS (HEIGHT * STEP / 4 / ITEMS)
#define FETCHED_TERMS (WIDTH * STEP / 4 / ITEMS)
#define ROW(i) (item / (STEP / 4) + i * (HEIGHT / FETCHED_ROWS))
#define TERM(j) (item / (WIDTH / 4) + j * (STEP / FETCHED_TERMS))
#define EACH_SUM FOR(i, 8) FOR(j, 2) FOR(e, 4)

FOR_GPUS kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void quad_tiles(PRODUCT, Divisor across, Divisor down)
{
    local Quad lhs_tile[2][STEP][HEIGHT / 4 + 1], rhs_tile[2][STEP][WIDTH / 4];
    const Arguments a = ARGUMENTS;
    // 32 neighbours take 4 x 8 squares, which keeps their reads of local memory few.
    const uint item = get_local_id(0);
    const uint x = item / 32 % (ACROSS / 8) * 8 + item % 8, y = item / (4 * ACROSS) * 4 + item / 8 % 4;
    idx matrix = get_group_id(0);
    const idx left = split(&matrix, &across) * WIDTH, top = split(&matrix, &down) * HEIGHT;
    const Offsets at = matrix_at(&product, matrix);

    const uint lhs_term = item % (STEP / 4) * 4, rhs_quad = item % (WIDTH / 4);
    const idx column = at.of[RHS] + LESSER(left + 4 * rhs_quad, product.width - 4);
    Row row[FETCHED_ROWS];
    FOR(i, FETCHED_ROWS) row[i] = row_at(&a, &at, LESSER(top + ROW(i), product.height - 1));

    Quad sum[8][2], next_lhs[FETCHED_ROWS], next_rhs[FETCHED_TERMS];
    // An index that the compiler cannot know keeps the earlier blocks' sums out of the registers.
    Quad earlier[16];
    const uint zero = product.count == 0;
#define EARLIER(i, j) earlier[zero + 2 * i + j]
#define FETCH(k) { \
        const Term term = term_at(&product, k + lhs_term); \
        FOR(i, FETCHED_ROWS) next_lhs[i] = quad_at(lhs, row[i].lhs + term.lhs, \
            (k + lhs_term < product.depth) & is_inside(&product, &row[i], &term, 0)); \
        FOR(j, FETCHED_TERMS) next_rhs[j] = quad_at( \
            rhs, column + (k + TERM(j)) * product.pitch[RHS], k + TERM(j) < product.depth); \
    }

    FETCH(0)
    EACH_SUM sum[i][j].of[e] = 0;
    uint side = 0;
    idx k = 0;
    do {
        FOR(i, FETCHED_ROWS) FOR(e, 4)
            ((local float *)lhs_tile[side][lhs_term + e])[ROW(i)] = next_lhs[i].of[e];
        FOR(j, FETCHED_TERMS) rhs_tile[side][TERM(j)][rhs_quad] = next_rhs[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        k += STEP;
        FETCH(k)
        FOR(t, STEP) {
            Quad u[2], v[2];
            FOR(i, 2) u[i] = lhs_tile[side][t][i * DOWN + y], v[i] = rhs_tile[side][t][i * ACROSS + x];
            EACH_SUM sum[i][j].of[e] = multiply_add(u[i / 4].of[i % 4], v[j].of[e], sum[i][j].of[e]);
        }
        if (k % DOT_BLOCK == 0 && k < product.depth) FOR(i, 8) FOR(j, 2) {
            Quad total = {{0}};
            if (k > DOT_BLOCK) total = EARLIER(i, j);
            FOR(e, 4) total.of[e] += sum[i][j].of[e], sum[i][j].of[e] = 0;
            EARLIER(i, j) = total;
        }
        side ^= 1;
    } while (k < product.depth);

    FOR(i, 8) {
        const idx m = top + (i / 4 * DOWN + y) * 4 + i % 4, row_dst = row_at(&a, &at, m).dst;
        FOR(j, 2) {
            const idx n = left + (j * ACROSS + x) * 4;
            Quad total = {{0}};
            if (product.depth > DOT_BLOCK) total = EARLIER(i, j);
            FOR(e, 4) total.of[e] += sum[i][j].of[e];
            if (m < product.height && n < product.width)
                store_quad(&a, result_at(&product, &at, row_dst, m, n), product.step[BIAS], total);
        }
    }
}

#elif AXES
// Each group has one channel and one block of terms. A work-item takes four groups at ROWS places.
kernel void depthwise(PRODUCT, Divisor quads, idx count)
{
    const Arguments a = ARGUMENTS;
    FOR_EACH(i, count) {
        idx band = i;
        const Offsets at = matrix_at(&product, 4 * split(&band, &quads));
        Row row[ROWS];
        Quad sum[ROWS] = {0};
        FOR(r, ROWS) row[r] = row_at(&a, &at, LESSER(band * ROWS + r, product.height - 1));
        IN_ORDER for (idx k = 0; k < product.depth; k++) {
            const Term term = term_at(&product, k);
            const Quad y = quad_at(rhs, at.of[RHS] + term.rhs, true);
            FOR(r, ROWS) {
                const bool inside = is_inside(&product, &row[r], &term, 0);
                const Quad x = quad_at(lhs, row[r].lhs + term.lhs, inside);
                FOR(e, 4) sum[r].of[e] = multiply_add(x.of[e], y.of[e], sum[r].of[e]);
            }
        }
        FOR(r, ROWS) if (band * ROWS + r < product.height) {
            FOR(e, 4) sum[r].of[e] += 0;  // the sum of blocks begins with +0
            const Offsets result = result_at(&product, &at, row[r].dst, 0, 0);
            store_quad(&a, result, product.group_stride[BIAS], sum[r]);
        }
    }
}
#endif
