#include "slots.cl"

// rhs as rows of `pitch` slots, of which each matrix has `rows`.
kernel void pack(Product product, global const Stored *restrict rhs, global Slot *restrict packed,
                 Divisor pitch, Divisor rows)
{
    const Arguments a = {&product, 0, 0, 0, rhs};
    FOR_EACH(i, product.count * rows.value * pitch.value) {
        idx matrix = i;
        const idx n = split(&matrix, &pitch), k = split(&matrix, &rows) * TERMS;
        const idx column = matrix_at(&product, matrix).of[RHS] + n * product.step[RHS];
        Slot slot = 0;
        EACH(t, TERMS) if (n < product.width && k + t < product.depth) {
            const Stored term = rhs[column + term_at(&product, k + t).rhs];
#if QUANTIZED
            slot |= (uint)term << 8 * t;
#else
            slot = to_number(term);
#endif
        }
        packed[i] = slot;
    }
}
