// For convolutions with few channels in a group, on CPUs. A task takes a line of up to VECTORS
// vectors of results, which runs across the groups or along the innermost spatial axis.

#include "lanes.cl"

#if SIZE == 8
typedef ulong16 Places;
#else
typedef uint16 Places;
#endif

// Offsets between which all memory is the operand's own, and may be read although it is not needed.
typedef struct { idx first, end; } Extent;

INLINE bool is_whole(int count, uint place, uint place_step, uint size)
{
    return count >= 16 && place < size && place + 15 * (ulong)place_step < size;
}

// The 16 elements from `at` on. Those of the first `count` that are not padding must be right, and
// those that are must be 0. Their places go up from `place`.
INLINE Line load_some(const Arguments *a, int operand, global const Stored *base, Extent own,
                      idx at, idx step, Line zero, int count, uint place, uint place_step,
                      uint size)
{
    if (is_whole(count, place, place_step, size))
        return load_line(a, operand, base + at, step, zero);
    if (step == 1 && at >= own.first && at < own.end && own.end - at >= 16) {
        const Places places =
            place + place_step * (Places)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        return (places & UINT_MAX) < size ? load_line(a, operand, base + at, 1, zero) : 0;
    }
    union { Line whole; number lane[16]; } x = {0}, zeros = {zero};
    for (int i = 0; i < LESSER(count, 16); i++)
        if (place + i * place_step < size)
            x.lane[i] = VALUE(operand, base[at + i * step], (int)zeros.lane[i]);
    return x.whole;
}

// A line's `count` results, which run across the groups or else along the innermost axis.
INLINE void add_terms(const Arguments *a, const bool across_groups, const Offsets *at,
                      const Row *row, idx n, const Term *term, Extent lhs, Extent rhs, int count,
                      global Totals *totals)
{
    const Product *p = a->product;
    const idx depth = p->depth, size = across_groups ? 1 : p->axis[0].size;
    const idx place_step = across_groups ? 0 : p->axis[0].stride;
    const idx lhs_step = across_groups ? p->group_stride[LHS] : place_step * p->axis[0].lhs;
    const idx rhs_step = across_groups ? p->group_stride[RHS] : 1;
    const Column column = column_at(a, at, n);
    const Line lhs_zero = (number)row->zero;
    bool inside[DOT_BLOCK];
    number shared[DOT_BLOCK];
    for (idx k = 0; k < depth; k++) {
        inside[k] = is_inside(p, row, &term[k], !across_groups);
        if (!across_groups) shared[k] = rhs_at(a, &column, &term[k], true);
    }
    for (int i = 0; i < count; i += 16) {
        const idx x_at = row->lhs + i * lhs_step, y_at = column.rhs + i * rhs_step;
        const idx place = row->place[0] + i * place_step;
        union { Line whole; number lane[16]; } zero = {0};
#if QUANTIZED
        const idx zero_at = at->of[RHS_ZERO] + n * p->step[RHS_ZERO],
                  zero_step = p->group_stride[RHS_ZERO];
        for (int j = i; across_groups && j < LESSER(i + 16, count); j++)
            zero.lane[j - i] = ZERO_POINT(RHS_ZERO, rhs_zero, zero_at + j * zero_step);
#endif
#define PLACE(k) (across_groups ? 0 : place + term[k].place[0])
#define ADD(x, y) for (idx k = 0; k < depth; k++) \
        sum = multiply_add_lanes(inside[k] ? x : 0, across_groups ? y : shared[k], sum)
        Line sum = 0;
        if (lhs_step == 1 && rhs_step == 1 && depth &&
            is_whole(count - i, PLACE(0), place_step, size) &&
            is_whole(count - i, PLACE(depth - 1), place_step, size))
            ADD(load_line(a, LHS, a->lhs + (idx)(x_at + term[k].lhs), 1, lhs_zero),
                load_line(a, RHS, a->rhs + (idx)(y_at + term[k].rhs), 1, zero.whole));
        else
            ADD(load_some(a, LHS, a->lhs, lhs, x_at + term[k].lhs, lhs_step, lhs_zero, count - i,
                          PLACE(k), place_step, size),
                load_some(a, RHS, a->rhs, rhs, y_at + term[k].rhs, rhs_step, zero.whole, count - i,
                          0, 0, 1));
        totals[i / 16] = 0 + to_totals(sum);
    }
}

// Each full line is cut into `segments`, and each of `planes` has `lines` of them.
kernel void lines(PRODUCT, idx across_groups, Divisor segments, Divisor lines, idx planes,
                  Divisor width, Extent own_lhs, Extent own_rhs, global Totals *workspace)
{
    const Arguments a = ARGUMENTS;
    const idx length = across_groups ? product.count : product.axis[0].places.value;
    Offsets steps;
    EACH(o, OPERANDS)
        steps.of[o] = across_groups ? product.group_stride[o] : o == DST ? product.axis[0].dst : 0;
    Term terms[DOT_BLOCK];
    for (idx k = 0; k < product.depth; k++) terms[k] = term_at(&product, k);
    global Totals *totals = workspace + get_global_id(0) * VECTORS;
    const idx2 own =
        share(planes * lines.value * segments.value, get_global_id(0), get_global_size(0));

    for (idx each = own.x; each < own.y; each++) {
        idx plane = each;
        const idx start = split(&plane, &segments) * 16 * VECTORS, line = split(&plane, &lines);
        const idx n = split(&plane, &width), m = across_groups ? line : line * length + start;
        const int count = LESSER(16 * VECTORS, length - start);
        const Offsets at = matrix_at(&product, across_groups ? start : plane);
        const Row row = row_at(&a, &at, m);
        if (across_groups)
            add_terms(&a, true, &at, &row, n, terms, own_lhs, own_rhs, count, totals);
        else add_terms(&a, false, &at, &row, n, terms, own_lhs, own_rhs, count, totals);
        store_run(&a, result_at(&product, &at, row.dst, m, n), steps, (global Total *)totals,
                  count);
    }
}
