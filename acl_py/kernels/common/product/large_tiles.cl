// For GPUs, with terms of 4 bytes. A work-item has 8 x 8 sums, and reads each term's factors from
// local memory while it multiplies those of the term before. That goes on across the barriers,
// since so many registers leave few other work-items to run meanwhile.
//
// A row's terms are neighbours in lhs, and so are a column's in rhs unless it is RHS_IN_QUADS.

#include "copies.cl"
#include "tile.cl"

#define STEP 16
#define STAGES 3
#define RUN 8  // terms that neighbouring work-items copy
#define APART (ITEMS / RUN)  // between the rows or columns whose terms a work-item copies
#define EACH_QUAD FOR(i, 8) FOR(side, 2)

// The spare quads are against bank conflicts.
typedef struct { Quad lhs[STEP][HEIGHT / 4 + 1], rhs[STEP][ACROSS + 1]; } Stage;

#define ADVANCE(stage) stage = stage == (STAGES - 1) * STAGE_QUADS ? 0 : stage + STAGE_QUADS

// What a work-item copies of each step: where to in the first stage, and where from for term 0.
// A row or a column that does not exist repeats one that does, but quads of such columns have no
// terms: copies of the same quad would wait for each other.
#define LHS_COPIES (HEIGHT / APART)
#define RHS_COPIES (RHS_IN_QUADS ? RUN / DOWN : WIDTH / APART)
typedef struct {
    local Slot *lhs, *rhs;
    global const Stored *row[LHS_COPIES], *column[RHS_COPIES];
    idx rhs_end;
} Share;

INLINE Share share_of(const Arguments *a, const Tile *tile, uint item, local Stage *stage)
{
    const Product *p = a->product;
    const uint term = item % RUN, own = item / RUN, c = item % ACROSS * 4;
    Share share = {&SLOT(stage->lhs[term], own), &SLOT(stage->rhs[term], own)};
    if (RHS_IN_QUADS) share.rhs = &SLOT(stage->rhs[item / ACROSS], c);
    share.rhs_end = c < tile->columns ? p->depth : 0;
    FOR(i, LHS_COPIES) {
        const idx m = tile->top + LESSER(own + i * APART, tile->rows - 1);
        share.row[i] = a->lhs + (idx)(tile->at.of[LHS] + m * p->pitch[LHS]);
    }
    FOR(i, RHS_COPIES) {
        const idx n = RHS_IN_QUADS ? tile->left + (c < tile->columns ? c : 0)
            : (tile->left + LESSER(own + i * APART, tile->columns - 1)) * p->step[RHS];
        share.column[i] = a->rhs + (idx)(tile->at.of[RHS] + n);
    }
    share.lhs = pinned_address(share.lhs), share.rhs = pinned_address(share.rhs);
    return share;
}

// NVIDIA's compiler would otherwise take twice the instructions.
INLINE global const Stored *beyond(global const Stored *from, signed_idx offset)
{
#if PTX && !WIDE
    asm("mad.wide.s32 %0, %1, 4, %0;" : "+l"(from) : "r"(offset));
    return from;
#else
    return from + offset;
#endif
}

// The terms from `first` on, which are zeros past the last.
INLINE void fetch(const Product *p, const Ways *ways, const Share *share, idx first, uint item,
                  uint stage)
{
    FOR(j, STEP / RUN) {
        local Slot *lhs = share->lhs + 4 * stage + j * RUN * (HEIGHT + 4);
        local Slot *rhs = share->rhs + 4 * stage + j * RUN * (WIDTH + 4);
        const idx own = first + item % RUN;
        const bool exists = own + j * RUN < p->depth;
        FOR(i, LHS_COPIES) copy_term(lhs + i * APART, beyond(share->row[i], own) + j * RUN, exists);
        FOR(i, RHS_COPIES) if (RHS_IN_QUADS) {
            const idx k = first + item / ACROSS + i * DOWN + j * RUN;
            copy_quad((local Quad *)rhs + i * DOWN * (ACROSS + 1),
                      beyond(share->column[i], k * ways->rhs_pitch), k < share->rhs_end);
        } else {
            copy_term(rhs + i * APART, beyond(share->column[i], own) + j * RUN, exists);
        }
    }
    end_copies();
}

// Of one term, for a quad of rows and of columns in each half of the tile.
typedef struct { Quad lhs[2], rhs[2]; } Pair;

INLINE Pair pair_of(local const Quad *lhs, local const Quad *rhs, int term)
{
    Pair x;
    FOR(side, 2) x.lhs[side] = lhs[term * (HEIGHT / 4 + 1) + side * (HEIGHT / 8)];
    FOR(side, 2) x.rhs[side] = rhs[term * (ACROSS + 1) + side * (ACROSS / 2)];
    return x;
}

INLINE void multiply(const Pair *x, Quad sum[8][2])
{
    FOR(i, 8) FOR(along, 8) {
        const int j = i % 2 ? 7 - along : along;  // so each shares a factor with the last
        Slot *own = &sum[i][j / 4].of[j % 4];
        *own = multiply_add(x->lhs[i / 4].of[i % 4], x->rhs[j / 4].of[j % 4], *own);
    }
}

FOR_GPUS kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
void large_tiles(PRODUCT, Ways ways, Divisor across, Divisor down)
{
    local union { Stage stage[STAGES]; Quad totals[HEIGHT][ACROSS + 1]; } memory;
    local idx row_dst[HEIGHT];
    const Arguments a = ARGUMENTS;
    const uint item = get_local_id(0);
    const Tile tile = tile_at(&product, get_group_id(0), &across, &down);
    const Share share = share_of(&a, &tile, item, memory.stage);
    FOR(i, STAGES - 1) fetch(&product, &ways, &share, i * STEP, item, i * STAGE_QUADS);
    if (item < HEIGHT)
        row_dst[item] = row_at(&a, &tile.at, tile.top + LESSER(item, tile.rows - 1)).dst;

    const uint x = lane_x(item, ACROSS / 2), y = lane_y(item, ACROSS / 2);
    local const Quad *own_lhs = pinned_address(&memory.stage->lhs[0][y]);
    local const Quad *own_rhs = pinned_address(&memory.stage->rhs[0][x]);
    uint reading = 0, filling = (STAGES - 1) * STAGE_QUADS;
    Quad sum[8][2], total[8][2];
    EACH_QUAD FOR(j, 4) total[i][side].of[j] = 0;
    await_copies(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    Pair next = pair_of(own_lhs, own_rhs, 0);
    _Pragma("unroll 1") for (idx k = 0; k < product.depth;) {
        const idx end = LESSER(k + DOT_BLOCK, product.depth);
        EACH_QUAD FOR(j, 4) sum[i][side].of[j] = 0;
        _Pragma("unroll 1") do {
            FOR(term, STEP - 1) {
                if (term == 1)
                    fetch(&product, &ways, &share, k + (STAGES - 1) * STEP, item, filling);
                const Pair now = next;
                next = pair_of(own_lhs + reading, own_rhs + reading, term + 1);
                multiply(&now, sum);
            }
            await_copies(STAGES - 2);
            barrier(CLK_LOCAL_MEM_FENCE);
            filling = reading, ADVANCE(reading);
            const Pair now = next;
            next = pair_of(own_lhs + reading, own_rhs + reading, 0);
            multiply(&now, sum);
        } while ((k += STEP) < end);
        EACH_QUAD FOR(j, 4) total[i][side].of[j] += sum[i][side].of[j];
    }
    await_copies(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_QUAD memory.totals[i / 4 * (HEIGHT / 2) + 4 * y + i % 4][side * (ACROSS / 2) + x] =
        total[i][side];
    barrier(CLK_LOCAL_MEM_FENCE);
    store_tile(&a, &tile, &ways, item, memory.totals, row_dst);
}
