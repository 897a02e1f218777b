// For GPUs. Each group has one channel and one block of terms, and neighbouring groups lie in
// aligned quads. A work-item takes a quad at ROWS places.

#include "slots.cl"

#define BATCH 3  // terms that are loaded together

INLINE Quad quad_at(global const Stored *from, idx at, bool wanted)
{
    const union { float4 whole; Quad quad; } x = {wanted ? *(global const float4 *)(from + at) : 0};
    return x.quad;
}

kernel void depthwise(PRODUCT, Divisor quads, idx count)
{
    const Arguments a = ARGUMENTS;
    FOR_EACH(i, count) {
        idx band = i;
        const Offsets at = matrix_at(&product, 4 * split(&band, &quads));
        Row row[ROWS];
        Quad sum[ROWS] = {0};
        FOR(r, ROWS) row[r] = row_at(&a, &at, LESSER(band * ROWS + r, product.height - 1));
        IN_ORDER for (idx first = 0; first < product.depth; first += BATCH) {
            Quad x[BATCH][ROWS], y[BATCH];
            FOR(t, BATCH) {
                const Term term = term_at(&product, first + t);
                const bool exists = first + t < product.depth;
                y[t] = quad_at(rhs, at.of[RHS] + term.rhs, exists);
                FOR(r, ROWS) x[t][r] = quad_at(lhs, row[r].lhs + term.lhs,
                                               exists & is_inside(&product, &row[r], &term, 0));
            }
            FOR(t, BATCH) FOR(r, ROWS) FOR(e, 4)
                sum[r].of[e] = multiply_add(x[t][r].of[e], y[t].of[e], sum[r].of[e]);
        }
        Results results[ROWS];
        FOR(r, ROWS) {
            FOR(e, 4) sum[r].of[e] += 0;  // the sum of blocks begins with +0
            results[r] = to_results(&a, result_at(&product, &at, row[r].dst, 0, 0),
                                    product.group_stride, sum[r]);
        }
        FOR(r, ROWS) if (band * ROWS + r < product.height)
            *(global Results *)(dst + row[r].dst) = results[r];
    }
}
