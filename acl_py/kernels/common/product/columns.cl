// For GPUs, where lhs has so few rows that rhs is best read straight from memory. A work-item adds
// up one block of terms for one column, and a work-group has up to BLOCKS blocks of SIDE columns.
// BATCH terms of rhs are on their way at once.

#include "slots.cl"
#include "once.cl"

INLINE number rhs_once(const Arguments *a, const Column *column, const Term *term, bool wanted)
{
#if QUANTIZED
    return rhs_at(a, column, term, wanted);
#else
    return wanted ? to_number(read_once(a->rhs + (idx)(column->rhs + term->rhs))) : 0;
#endif
}

FOR_GPUS kernel void columns(PRODUCT, Divisor across, Divisor height)
{
    local number terms[BLOCKS][DOT_BLOCK] __attribute__((aligned(16)));
    local Total parts[BLOCKS][SIDE];
    const Arguments a = ARGUMENTS;
    const uint x = get_local_id(0) % SIDE, block = get_local_id(0) / SIDE;
    const uint blocks = get_local_size(0) / SIDE;
    idx matrix = get_group_id(0);
    const idx m = split(&matrix, &height), n = split(&matrix, &across) * SIDE + x;
    const Offsets at = matrix_at(&product, matrix);
    const Row row = row_at(&a, &at, m);
    const Column column = column_at(&a, &at, LESSER(n, product.width - 1));

    Total total = 0;
    for (idx round = 0; round < product.depth; round += blocks * DOT_BLOCK) {
        const idx first = round + block * DOT_BLOCK;
        const idx count = first < product.depth ? LESSER(product.depth - first, DOT_BLOCK) : 0;
        number own[DOT_BLOCK / SIDE], y[BATCH], sum = 0;
        Term term = term_at(&product, first);
#define LOAD(t, k) y[t] = rhs_once(&a, &column, &term, k < count), term.rhs += product.pitch[RHS]
        FOR(i, DOT_BLOCK / SIDE) {
            const Term term = term_at(&product, first + i * SIDE + x);
            own[i] = lhs_at(&a, &row, &term, i * SIDE + x < count);
        }
        FOR(t, BATCH) LOAD(t, t);
        FOR(i, DOT_BLOCK / SIDE) terms[block][i * SIDE + x] = own[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        const idx longest = LESSER(product.depth - round, DOT_BLOCK);
        IN_ORDER _Pragma("unroll 1") for (idx k = 0; k < longest; k += BATCH) {
            IN_ORDER FOR(t, BATCH) sum = multiply_add(terms[block][k + t], y[t], sum);
            FOR(t, BATCH) LOAD(t, k + BATCH + t);
        }
        parts[block][x] = to_total(sum);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!block) IN_ORDER for (uint each = 0; each < blocks; each++) total += parts[each][x];
    }
    if (!block && n < product.width) store(&a, result_at(&product, &at, row.dst, m, n), total);
}
