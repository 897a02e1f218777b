#include "product.cl"

// A work-item takes ROWS rows of one column, which share the work of finding each term. Neighbours
// take neighbouring rows if `down`, and otherwise neighbouring columns, of all the products.
kernel void general(PRODUCT, idx down, Divisor neighbours, Divisor width)
{
    const Arguments a = ARGUMENTS;
    const idx bands = (product.height + ROWS - 1) / ROWS;
    FOR_EACH(i, product.count * product.width * bands) {
        idx slow = i;
        const idx fast = split(&slow, &neighbours);
        const idx top = down ? fast : slow * ROWS, apart = down ? bands : 1;
        idx matrix = down ? slow : fast;
        const idx n = split(&matrix, &width);
        const Offsets at = matrix_at(&product, matrix);
        const Column column = column_at(&a, &at, n);
        Row row[ROWS];
        Total total[ROWS] = {0};
        EACH(r, ROWS) row[r] = row_at(&a, &at, LESSER(top + r * apart, product.height - 1));
        IN_ORDER for (idx first = 0; first < product.depth; first += DOT_BLOCK) {
            number sum[ROWS] = {0};
            for (idx k = first; k < LESSER(first + DOT_BLOCK, product.depth); k++) {
                const Term term = term_at(&product, k);
                const number y = rhs_at(&a, &column, &term, true);
                EACH(r, ROWS) sum[r] = multiply_add(lhs_at(&a, &row[r], &term, true), y, sum[r]);
            }
            EACH(r, ROWS) total[r] += to_total(sum[r]);
        }
        EACH(r, ROWS) {
            const idx m = top + r * apart;
            if (m < product.height) store(&a, result_at(&product, &at, row[r].dst, m, n), total[r]);
        }
    }
}
