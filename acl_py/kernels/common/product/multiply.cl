// The work of tiles.cl on what is in local memory. A work-item at (x, y) has the sums of one quad
// of columns, for ROWS rows that are DOWN apart.

#include "tile.cl"

#define QUADS (STEP / 4)
#define ROW_OF(y, i) ((i) * DOWN + (y))
#define EACH_SUM FOR(i, ROWS) FOR(j, 4)

// STEP slots of each row and each column. The spare quads are against bank conflicts.
typedef struct { Quad lhs[HEIGHT][QUADS + 1], rhs[STEP][ACROSS + 1]; } Stage;

#define X_OF(item) lane_x(item, ACROSS)
#define Y_OF(item) lane_y(item, ACROSS)

#if QUANTIZED
#define TEXT(x) #x
#define SIGNS(lhs, rhs, bits) TEXT(lhs) #bits "." TEXT(rhs) #bits
#define BYTE_s(x, i) (uint)(char)((x) >> 8 * (i))
#define BYTE_u(x, i) (uint)(uchar)((x) >> 8 * (i))
#define BYTE_OF(sign, x, i) BYTE_##sign(x, i)
#define BYTE(sign, x, i) BYTE_OF(sign, x, i)
#define ONES 0x01010101u

// LHS_SIGN and RHS_SIGN are s or u.
INLINE uint add_products(uint x, uint y, uint sum)
{
#if PTX >= 61
    asm("dp4a." SIGNS(LHS_SIGN, RHS_SIGN, 32) " %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y));
#else
    EACH(i, 4) sum += BYTE(LHS_SIGN, x, i) * BYTE(RHS_SIGN, y, i);
#endif
    return sum;
}
#else
#define add_products multiply_add
#endif

// In `multiply`, lhs is a work-item's first row of a stage, and rhs its quad of the first term.
#define LHS_QUAD(i, q) lhs[(i) * DOWN * (QUADS + 1) + (q)]
#define RHS_QUADS(term) (rhs + (term) * (ACROSS + 1))

#if TENSOR_CORES
// One `mma` multiplies 16 rows by 8 columns. Its operands are spread over the 32 neighbours, and
// since integers add up in any order, each can give two slots of any one quad.
INLINE void multiply(local const Quad *lhs, local const Quad *rhs, uint item, Quad sum[ROWS])
{
    const int own = item % 4, column = item / 4 % 8 * 2 - 4 * own;
    EACH(some, QUADS / 4) {
        const int q = 4 * some + own;
        Slot v[4][2];
        EACH(t, 4) EACH(j, 2) v[t][j] = SLOT(RHS_QUADS(4 * q + t), column + j);
        EACH(pair, ROWS / 2) {
            const Quad upper = LHS_QUAD(2 * pair, q), lower = LHS_QUAD(2 * pair + 1, q);
            Slot *above = sum[2 * pair].of, *below = sum[2 * pair + 1].of;
            EACH(t, 2) EACH(j, 2) asm volatile(
                "mma.sync.aligned.m16n8k32.row.col.s32." SIGNS(LHS_SIGN, RHS_SIGN, 8) ".s32 "
                "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+r"(above[j]), "+r"(above[j + 2]), "+r"(below[j]), "+r"(below[j + 2])
                : "r"(upper.of[2 * t]), "r"(lower.of[2 * t]), "r"(upper.of[2 * t + 1]),
                  "r"(lower.of[2 * t + 1]), "r"(v[2 * t][j]), "r"(v[2 * t + 1][j]));
        }
    }
}
#else
INLINE void multiply(local const Quad *lhs, local const Quad *rhs, uint item, Quad sum[ROWS])
{
    FOR(q, QUADS) {
        Quad u[ROWS];
        FOR(i, ROWS) u[i] = LHS_QUAD(i, q);
        FOR(t, 4) {
            const Quad v = *RHS_QUADS(4 * q + t);
            FOR(i, ROWS) FOR(along, 4) {
                const int j = i % 2 ? 3 - along : along;  // so each shares a factor with the last
                sum[i].of[j] = add_products(u[i].of[t], v.of[j], sum[i].of[j]);
            }
        }
    }
}
#endif

#if QUANTIZED
// Zero points are taken out at the end, which needs the sum of each row and each column.
typedef struct { uint sum, zero; } Line;
typedef struct { Line row[HEIGHT], column[WIDTH]; } Lines;

INLINE void begin_lines(const Arguments *a, const Offsets *at, idx top, idx left, uint item,
                        local Lines *lines)
{
    if (item < HEIGHT) {
        const int zero = row_at(a, at, LESSER(top + item, a->product->height - 1)).zero;
        lines->row[item] = (Line){0, zero - FLIP(a, LHS)};
    }
    if (item < WIDTH) {
        const int zero = column_at(a, at, LESSER(left + item, a->product->width - 1)).zero;
        lines->column[item] = (Line){0, zero - FLIP(a, RHS)};
    }
}

// A row's sum is of its terms less their zero point.
INLINE void add_to_lines(const Arguments *a, local const Stage *stage, uint item,
                         local Lines *lines)
{
    if (IS_GIVEN(RHS_ZERO) && item < HEIGHT) {
        uint sum = lines->row[item].sum - TERMS * STEP * lines->row[item].zero;
        FOR(q, QUADS) {
            const Quad quad = stage->lhs[item][q];
            FOR(t, 4) sum = add_products(quad.of[t], ONES, sum);
        }
        lines->row[item].sum = sum;
    }
    if (IS_GIVEN(LHS_ZERO) && item < WIDTH) {
        uint sum = lines->column[item].sum;
        FOR(t, STEP) sum = add_products(ONES, SLOT(stage->rhs[t], item), sum);
        lines->column[item].sum = sum;
    }
}

INLINE void take_out_zeros(local const Lines *lines, uint item, Quad sum[ROWS])
{
    EACH_SUM {
        local const Line *row = &lines->row[ROW_OF(Y_OF(item), i)];
        local const Line *column = &lines->column[4 * X_OF(item) + j];
        sum[i].of[j] -= row->zero * column->sum + column->zero * row->sum;
    }
}
#endif
