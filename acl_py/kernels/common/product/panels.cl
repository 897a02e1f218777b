// For CPUs. A task takes a block of results at a time. For each block of terms it multiplies ROWS
// rows of lhs in vector registers by each panel of PANEL columns of rhs.

#include "factors.cl"

#define PANEL 16
// Whether the registers hold ROWS rows of two panels. PoCL may compile for less than it reports.
#if defined(__x86_64__) && defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__AVX512F__)
#define TWO_PANELS 0
#else
#define TWO_PANELS (VECTOR_BYTES >= 64 && SIZE <= 4)
#endif
#define PITCH (DOT_BLOCK + 16)  // of the copied rows: a power of two would crowd the cache's sets

// Terms `first` to `end` of the panel from column `left` on. The last panel repeats a column.
INLINE void copy_panel(const Arguments *a, const Offsets *at, idx left, idx first, idx end,
                       global Line *restrict to)
{
    const Product *p = a->product;
    Column column[PANEL];
    union { Line whole; number lane[PANEL]; } zero;
    for (int c = 0; c < PANEL; c++) {
        column[c] = column_at(a, at, LESSER(left + c, p->width - 1));
        zero.lane[c] = column[c].zero;
    }
    const bool is_whole = left + PANEL <= p->width;
#if PACKING == 2
    if (is_whole && p->step[RHS] == 1) {
        copy_pairs(a, column[0].rhs, first, end, zero.whole, to);
        to += (end - first) / 2, first += (end - first) & -2;
    }
#endif
    for (idx k = first; k < end; k += PACKING, to++) {
        if (PACKING == 1 && is_whole)
            *to = load_line(a, RHS, a->rhs + (idx)(column[0].rhs + term_at(p, k).rhs), p->step[RHS],
                            zero.whole);
        else EACH(i, PACKING) {
            const Term term = term_at(p, k + i);
            for (int c = 0; c < PANEL; c++)
                ((global Factor *)to)[c * PACKING + i] = rhs_at(a, &column[c], &term, k + i < end);
        }
    }
}

#if !QUANTIZED
kernel void pack(Product product, global const Stored *restrict rhs, global Line *restrict packed)
{
    const Arguments a = {&product, 0, 0, 0, rhs};
    const idx panels = (product.width + PANEL - 1) / PANEL;
    FOR_EACH(panel, product.count * panels) {
        const Offsets at = matrix_at(&product, panel / panels);
        copy_panel(&a, &at, panel % panels * PANEL, 0, product.depth,
                   packed + (size_t)panel * product.depth);
    }
}
#endif

// A run is the channels of one tap, which are padding or not together.
INLINE void copy_runs(const Arguments *a, const Row *row, idx first, idx end, idx channels,
                      global Factor *restrict to)
{
    for (idx k = first, run; k < end; k += run, to += run) {
        const Term term = term_at(a->product, k);
        run = LESSER(end - k, channels - term.channel);
        for (int r = 0; r < ROWS; r++) {
            global const Stored *from = a->lhs + (idx)(row[r].lhs + term.lhs);
            const bool inside = is_inside(a->product, &row[r], &term, 0);
            const int zero = row[r].zero;
            if (inside)
                VECTORIZE for (long c = 0; c < run; c++)
                    to[r * PITCH + c] = VALUE(LHS, from[c], zero);
            else VECTORIZE for (long c = 0; c < run; c++) to[r * PITCH + c] = 0;
        }
    }
}

// ROWS rows of lhs, in place or copied. Unless `is_scattered`, a row's terms are neighbours.
typedef struct { global const Factor *start[ROWS]; bool is_scattered; } Strip;

// Terms `first` to `end` of some rows of lhs. With `in_place`, a strip that meets no padding is not
// copied, and if it is scattered its terms are at `offsets`.
INLINE void find_strips(const Arguments *a, const Row *row, int rows, idx first, idx end,
                        bool in_place, signed_idx *offsets, global Factor *restrict to,
                        Strip *strip)
{
    const Product *p = a->product;
#if AXES
    const idx channels = p->channels.value;
#else
    const idx channels = p->depth;
#endif
    const bool in_runs = p->step[LHS] == 1 && channels >= 16;
    const bool is_one_run = in_runs && channels == p->depth;
    const Term corners[2] = {term_at(p, 0), term_at(p, p->depth - 1)};
    Term term[DOT_BLOCK];
    for (idx k = 0; k < end - first && (in_place ? !is_one_run : !in_runs); k++) {
        term[k] = term_at(p, first + k);
        offsets[k] = term[k].lhs;
    }
    for (int top = 0; top < rows; top += ROWS, row += ROWS, to += ROWS * PITCH, strip++) {
        bool is_interior = true;
        EACH(r, ROWS) EACH(c, 2) is_interior &= is_inside(p, &row[r], &corners[c], 0);
        const bool stays = in_place && is_interior;
        global const Factor *lhs = (global const Factor *)a->lhs + is_one_run * first;
        EACH(r, ROWS) strip->start[r] = stays ? lhs + row[r].lhs : to + r * PITCH;
        strip->is_scattered = stays && !is_one_run;
        if (stays) continue;
        if (in_runs) copy_runs(a, row, first, end, channels, to);
        for (long k = 0; k < end - first && !in_runs; k++)
            if (is_interior)
                EACH(r, ROWS)
                    to[r * PITCH + k] = VALUE(LHS, a->lhs[row[r].lhs + term[k].lhs], row[r].zero);
            else EACH(r, ROWS) to[r * PITCH + k] = lhs_at(a, &row[r], &term[k], true);
    }
}

// `rows` rows of a strip, from `top` on, by one or two panels.
INLINE void multiply(const int rows, const int panels, const Strip *strip, int top,
                     const signed_idx *offsets, global const Line *panel, size_t apart, long terms,
                     global Totals *totals, idx pitch, bool is_first)
{
#define EACH_SUM EACH(r, ROWS) EACH(j, 2) if (r < rows && j < panels)
#define ADD_TERMS(at) for (long k = 0; k * PACKING < terms; k++, panel++) \
        EACH_SUM sum[r][j] = add_products(sum[r][j], lhs[r], at, panel[j * apart])
    Sums sum[ROWS][2];
    global const Factor *lhs[ROWS];
    EACH_SUM sum[r][j] = 0, lhs[r] = strip->start[top + r];
    if (!QUANTIZED && SIZE >= 4 && strip->is_scattered) {
        ADD_TERMS(offsets[k]);
    } else {
        _Pragma("unroll 2") ADD_TERMS(k);
    }
    EACH_SUM totals[r * pitch + j] = (is_first ? 0 : totals[r * pitch + j]) + TOTALS_OF(sum[r][j]);
}

// A block is `height` x `width` results. `packed` is all of rhs in panels, if `is_packed`, and
// rhs's offsets then count its `Line`s. Each task has `room` Lines of `workspace`.
kernel void panels(PRODUCT, idx height, idx width, idx dst_down, idx in_place, idx is_packed,
                   global const Line *packed, global Line *workspace, idx room)
{
    const Arguments a = ARGUMENTS;
    const idx pitch = width / PANEL + 1;  // of `totals`
    global Line *own = workspace + get_global_id(0) * (size_t)room;
    global Totals *totals = (global Totals *)own;
    global Line *panel = own + height * pitch;
    global Factor *copied = (global Factor *)(panel + 2 * DOT_BLOCK);
    const idx down = (product.height + height - 1) / height,
              across = (product.width + width - 1) / width;
    const idx2 blocks = share(product.count * across * down, get_global_id(0), get_global_size(0));

    for (idx block = blocks.x; block < blocks.y; block++) {
        const Offsets at = matrix_at(&product, block / down / across);
        const idx top = block % down * height, left = block / down % across * width;
        const int rows = LESSER(height, product.height - top),
                  columns = LESSER(width, product.width - left);
        Row row[MAX_HEIGHT];
        for (int r = 0; r < height; r++) row[r] = row_at(&a, &at, top + LESSER(r, rows - 1));

        idx first = 0;
        do {
            const idx end = LESSER(first + DOT_BLOCK, product.depth);
            Strip strips[MAX_HEIGHT / ROWS];
            signed_idx offsets[DOT_BLOCK];
            find_strips(&a, row, rows, first, end, in_place, offsets, copied, strips);
            for (int c = 0; c < columns; c += 2 * PANEL) {
                const size_t apart = is_packed ? product.depth : DOT_BLOCK;
                const int panels = columns - c > PANEL ? 2 : 1;
                global const Line *terms =
                    is_packed ? packed + at.of[RHS] + (left + c) / PANEL * apart + first : panel;
                for (int j = 0; j < panels && !is_packed; j++)
                    copy_panel(&a, &at, left + c + j * PANEL, first, end, panel + j * apart);
#define MULTIPLY(rows, panels, j) \
    multiply(rows, panels, strips + r / ROWS, r % ROWS, offsets, terms + j * apart, apart, \
             end - first, totals + r * pitch + c / PANEL + j, pitch, !first)
                const int whole = (rows + ROWS / 2) / ROWS * ROWS;  // a few left over go singly
                if (TWO_PANELS && panels == 2)
                    for (int r = 0; r < whole; r += ROWS) MULTIPLY(ROWS, 2, 0);
                else
                    for (int j = 0; j < panels; j++)
                        for (int r = 0; r < whole; r += ROWS) MULTIPLY(ROWS, 1, j);
                for (int r = whole; r < rows; r++)
                    if (panels == 2) MULTIPLY(1, 2, 0);
                    else MULTIPLY(1, 1, 0);
            }
        } while ((first += DOT_BLOCK) < product.depth);

#define RESULT(r, c) result_at(&product, &at, row[r].dst, top + r, left + c)
#define TOTALS(r) ((global const Total *)(totals + r * pitch))
        if (dst_down) {
            for (int c = 0; c < columns; c++)
                for (int r = 0; r < rows; r++) store(&a, RESULT(r, c), TOTALS(r)[c]);
        } else {
            Offsets steps;
            EACH(o, OPERANDS) steps.of[o] = product.step[o];
            for (int r = 0; r < rows; r++) store_run(&a, RESULT(r, 0), steps, TOTALS(r), columns);
        }
    }
}
