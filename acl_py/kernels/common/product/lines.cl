// For convolutions with few channels in a group, on CPUs. A vector of results runs along the
// innermost spatial axis, or across the groups if those are neighbours in lhs.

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

// The 16 elements of lhs from `at` on. Those of the first `count` that are not padding must be
// right, and those that are must be 0. Their places go up from `place`.
INLINE Line load_some(const Arguments *a, Extent own, idx at, idx step, int zero, int count,
                      uint place, uint place_step, uint size)
{
    if (is_whole(count, place, place_step, size))
        return load_line(a, LHS, a->lhs + at, step, (number)zero);
    if (step == 1 && at >= own.first && at < own.end && own.end - at >= 16) {
        const Places places =
            place + place_step * (Places)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
        return (places & UINT_MAX) < size ? load_line(a, LHS, a->lhs + at, 1, (number)zero) : 0;
    }
    union { Line whole; number lane[16]; } x = {0};
    for (int i = 0; i < LESSER(count, 16); i++)
        if (place + i * place_step < size) x.lane[i] = VALUE(LHS, a->lhs[at + i * step], zero);
    return x.whole;
}

// `count` results along the innermost axis, from `row` on.
INLINE void add_along(const Arguments *a, const Column *column, const Row *row, const Term *term,
                      Extent own, int count, global Totals *totals)
{
    const Product *p = a->product;
    const idx depth = p->depth, size = p->axis[0].size, place_step = p->axis[0].stride;
    const idx step = place_step * p->axis[0].lhs;
    bool inside[DOT_BLOCK];
    number weight[DOT_BLOCK];
    for (idx k = 0; k < depth; k++) {
        inside[k] = is_inside(p, row, &term[k], 1);
        weight[k] = rhs_at(a, column, &term[k], true);
    }
    for (int i = 0; i < count; i += 16) {
        const idx at = row->lhs + i * step, place = row->place[0] + i * place_step;
#define PLACE(k) (place + term[k].place[0])
#define ADD(x) \
    for (idx k = 0; k < depth; k++) sum = multiply_add_lanes(inside[k] ? x : 0, weight[k], sum)
        Line sum = 0;
        if (step == 1 && depth && is_whole(count - i, PLACE(0), place_step, size) &&
            is_whole(count - i, PLACE(depth - 1), place_step, size))
            ADD(load_line(a, LHS, a->lhs + (idx)(at + term[k].lhs), 1, (number)row->zero));
        else
            ADD(load_some(a, own, at + term[k].lhs, step, row->zero, count - i, PLACE(k),
                          place_step, size));
        totals[i / 16] = 0 + to_totals(sum);
    }
}

// Each line is cut into `segments` of VECTORS vectors, and each plane of dst has `lines` of them.
kernel void along(PRODUCT, Divisor segments, Divisor lines, Divisor width, Extent own_lhs,
                  global Totals *workspace)
{
    const Arguments a = ARGUMENTS;
    const idx length = product.axis[0].places.value, planes = product.count * product.width;
    Offsets steps = {0};
    steps.of[DST] = product.axis[0].dst;
    Term terms[DOT_BLOCK];
    for (idx k = 0; k < product.depth; k++) terms[k] = term_at(&product, k);
    global Totals *totals = workspace + get_global_id(0) * VECTORS;
    const idx2 own =
        share(planes * lines.value * segments.value, get_global_id(0), get_global_size(0));

    for (idx each = own.x; each < own.y; each++) {
        idx plane = each;
        const idx start = split(&plane, &segments) * 16 * VECTORS;
        const idx m = split(&plane, &lines) * length + start, n = split(&plane, &width);
        const int count = LESSER(16 * VECTORS, length - start);
        const Offsets at = matrix_at(&product, plane);
        const Row row = row_at(&a, &at, m);
        const Column column = column_at(&a, &at, n);
        add_along(&a, &column, &row, terms, own_lhs, count, totals);
        store_run(&a, result_at(&product, &at, row.dst, m, n), steps, (global Total *)totals,
                  count);
    }
}

// The zero points of 16 groups' weights, from `group` on.
INLINE Line rhs_zeros(const Arguments *a, const Offsets *at, idx n, idx group)
{
    union { Line whole; number lane[16]; } zero = {0};
#if QUANTIZED
    const Product *p = a->product;
    const idx step = p->group_stride[RHS_ZERO], first = at->of[RHS_ZERO] + n * p->step[RHS_ZERO];
    EACH(i, 16) zero.lane[i] = ZERO_POINT(RHS_ZERO, rhs_zero, first + (group + i) * step);
#endif
    return zero.whole;
}

INLINE void put_totals(Totals x, global Total *to)
{
#ifdef CLANG_ON_CPU
    typedef Totals __attribute__((aligned(4))) Unaligned;
    *(global Unaligned *)to = x;
#else
    vstore16(x, 0, to);
#endif
}

// PLACES places share each vector of weights. There are at least 16 groups, which are neighbours in
// lhs and rhs. A task's workspace has `room` vectors for each place, and as many for the padding.
kernel void across(PRODUCT, idx room, global Totals *workspace)
{
    const Arguments a = ARGUMENTS;
    const Offsets at = matrix_at(&product, 0);
    const long groups = product.count, depth = product.depth;
    Offsets steps;
    EACH(o, OPERANDS) steps.of[o] = product.group_stride[o];
    Term terms[DOT_BLOCK];
    for (int k = 0; k < depth; k++) terms[k] = term_at(&product, k);
    const Term corners[2] = {term_at(&product, 0), term_at(&product, depth - 1)};
    global Totals *totals = workspace + get_global_id(0) * (size_t)room * (PLACES + 1);
    global Stored *padding = (global Stored *)(totals + PLACES * room);
    const int zero = row_at(&a, &at, 0).zero;
    for (long i = 0; i < groups; i++) padding[i] = QUANTIZED ? zero ^ FLIP(&a, LHS) : 0;
    const idx2 own =
        share((product.height + PLACES - 1) / PLACES, get_global_id(0), get_global_size(0));

    for (idx top = own.x * PLACES; top < own.y * PLACES; top += PLACES) {
        Row row[PLACES];
        global const Stored *from[DOT_BLOCK][PLACES];
        EACH(r, PLACES) {
            row[r] = row_at(&a, &at, LESSER(top + r, product.height - 1));
            const bool is_interior = is_inside(&product, &row[r], &corners[0], 0) &
                                     is_inside(&product, &row[r], &corners[1], 0);
            _Pragma("nounroll") for (int k = 0; k < depth; k++)
                from[k][r] = is_interior || is_inside(&product, &row[r], &terms[k], 0)
                                 ? lhs + (idx)(row[r].lhs + terms[k].lhs) : padding;
        }
        for (idx n = 0; n < product.width; n++) {
            const idx column = column_at(&a, &at, n).rhs;
            for (long next = 0; next < groups; next += 16) {
                const long i = LESSER(next, groups - 16);  // the last vector may repeat some groups
                const Line zeros = rhs_zeros(&a, &at, n, i);
                Line sum[PLACES];
                EACH(r, PLACES) sum[r] = 0;
                for (int k = 0; k < depth; k++) {
                    global const Stored *weights = rhs + (idx)(column + terms[k].rhs) + i;
                    const Line weight = load_line(&a, RHS, weights, 1, zeros);
                    EACH(r, PLACES) sum[r] = multiply_add_lanes(
                        load_line(&a, LHS, from[k][r] + i, 1, (number)zero), weight, sum[r]);
                }
                EACH(r, PLACES)
                    put_totals(0 + to_totals(sum[r]), (global Total *)(totals + r * room) + i);
            }
            for (int r = 0; r < PLACES && top + r < product.height; r++)
                store_run(&a, result_at(&product, &at, row[r].dst, top + r, n), steps,
                          (global Total *)(totals + r * room), groups);
        }
    }
}
