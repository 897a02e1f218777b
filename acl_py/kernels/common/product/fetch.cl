// How tiles.cl fills a stage with the terms from `k` on.

#include "copies.cl"
#include "multiply.cl"

#define FETCHED_ROWS (HEIGHT * QUADS / ITEMS)
#define FETCHED_ROW(i) (item / QUADS + (i) * (ITEMS / QUADS))

// Quantised padding holds the zero point, and so does lhs past its last term.
INLINE Slot padding(const Arguments *a, const Row *row)
{
    return QUANTIZED ? (row->zero ^ FLIP(a, LHS)) * 0x01010101u : 0;
}

// `height` x `width` terms of a matrix, one at a time, into rows of `width` + 4 slots. The first
// `rows` x `columns` of them exist, and `run` neighbouring work-items take as many along a row.
INLINE void copy_terms(local Quad *to, int height, int width, int run, global const Stored *from,
                       idx at, idx pitch, idx step, idx rows, idx columns, uint item)
{
    const uint r = item / run, c = item % run, apart = ITEMS / run;
    at += r * pitch + c * step;
    local Slot *own = &SLOT(to, r * (width + 4) + c);
    FOR(i, height / apart) FOR(j, width / run) copy_term(
        own + i * apart * (width + 4) + j * run,
        from + (idx)(at + i * apart * pitch + j * run * step),
        (r + i * apart < rows) & (c + j * run < columns));
}

// Most steps of a large matrix product are whole: all their terms exist, in quads. Those are fetched
// with no checks, by a work-item's `Share` of the first stage and of the operands.
#define HAS_WHOLE_STEPS (PTX && !AXES && !QUANTIZED && SIZE >= 4)
typedef struct { local Quad *lhs, *rhs; idx lhs_from[FETCHED_ROWS], rhs_from; } Share;

// A row or a column that does not exist repeats one that does. Columns come from the tile before,
// if there is one, since copies of the same quad would wait for each other.
INLINE Share share_of(const Tile *tile, const Ways *ways, const Row row[FETCHED_ROWS], uint item,
                      local Stage *stage)
{
    const uint own = item % QUADS, t = item / ACROSS, c = item % ACROSS;
    const idx left = 4 * c < tile->columns ? tile->left + 4 * c
                   : tile->left ? tile->left - WIDTH + 4 * c : 0;
    Share share = {pinned_address(&stage->lhs[FETCHED_ROW(0)][own]),
                   pinned_address(&stage->rhs[t][c])};
    FOR(i, FETCHED_ROWS) share.lhs_from[i] = pinned(row[i].lhs + 4 * own);
    share.rhs_from = pinned(tile->at.of[RHS] + t * ways->rhs_pitch + left);
    return share;
}

INLINE void fetch_whole(const Arguments *a, const Ways *ways, const Share *share, idx k, uint stage)
{
    local Quad *lhs = share->lhs + stage * STAGE_QUADS, *rhs = share->rhs + stage * STAGE_QUADS;
    FOR(i, FETCHED_ROWS) copy_quad(lhs + i * (ITEMS / QUADS) * (QUADS + 1),
                                   a->lhs + (idx)(share->lhs_from[i] + k), true);
    FOR(i, STEP / DOWN) copy_quad(rhs + i * DOWN * (ACROSS + 1),
        a->rhs + (idx)(share->rhs_from + (k + i * DOWN) * ways->rhs_pitch), true);
}

INLINE void fetch_lhs(const Arguments *a, const Tile *tile, const Ways *ways,
                      const Row row[FETCHED_ROWS], idx k, uint item, local Stage *stage)
{
    const Product *p = a->product;
    const uint own = item % QUADS;
#define IS_WANTED(i, k, term) \
    ((FETCHED_ROW(i) < tile->rows) & (k < tile->end) & is_inside(p, &row[i], term, 0))
    if (ways->lhs_in_quads) {
        k += 4 * TERMS * own;
        const Term term = term_at(p, k);
        FOR(i, FETCHED_ROWS) {
            const bool wanted = IS_WANTED(i, k, &term);
            local Quad *to = &stage->lhs[FETCHED_ROW(i)][own];
            if (QUANTIZED && !wanted) FOR(t, 4) to->of[t] = padding(a, &row[i]);
            else copy_quad(to, a->lhs + (idx)(row[i].lhs + term.lhs), wanted);
        }
#if QUANTIZED && !AXES
    } else if (ways->lhs_in_words && k && k + TERMS * STEP + 4 <= p->depth) {
        // Away from the ends of a row, the aligned words around a quad belong to that row too.
        uint word[FETCHED_ROWS][5];
        FOR(i, FETCHED_ROWS) FOR(t, 5)
            word[i][t] = ((global const uint *)a->lhs)[(row[i].lhs + k) / 4 + 4 * own + t];
        FOR(i, FETCHED_ROWS) {
            Quad quad;
            FOR(t, 4) quad.of[t] = upsample(word[i][t + 1], word[i][t]) >> row[i].lhs % 4 * 8;
            stage->lhs[FETCHED_ROW(i)][own] = quad;
        }
#endif
    } else if (AXES || QUANTIZED) {
        _Pragma("unroll 1") for (uint slot = own, left = 4; left; left--, slot += QUADS) {
            Term term[TERMS];
            EACH(t, TERMS) term[t] = term_at(p, k + TERMS * slot + t);
            FOR(i, FETCHED_ROWS) {
                local Slot *to = &SLOT(stage->lhs[FETCHED_ROW(i)], slot);
#if QUANTIZED
                Slot bytes = 0;
                EACH(t, 4) bytes |= (uint)(IS_WANTED(i, k + 4 * slot + t, &term[t])
                    ? a->lhs[row[i].lhs + term[t].lhs] : (uchar)padding(a, &row[i])) << 8 * t;
                *to = bytes;
#else
                copy_term(to, a->lhs + (idx)(row[i].lhs + term->lhs), IS_WANTED(i, k + slot, term));
#endif
            }
        }
    } else {
        const idx at = tile->at.of[LHS] + tile->top * p->pitch[LHS] + k * p->step[LHS];
#define COPY_LHS(run) copy_terms(stage->lhs[0], HEIGHT, STEP, run, a->lhs, at, p->pitch[LHS], \
                                 p->step[LHS], tile->rows, tile->end - k, item)
        if (ways->lhs_down) COPY_LHS(4);
        else COPY_LHS(STEP);
    }
}

INLINE void fetch_rhs(const Arguments *a, const Tile *tile, const Ways *ways, idx k, uint item,
                      local Stage *stage)
{
    const Product *p = a->product;
    if (AXES || QUANTIZED || ways->rhs_pitch) {
        const uint c = item % ACROSS * 4;
        FOR(i, STEP / DOWN) {
            const uint t = item / ACROSS + i * DOWN;
            const idx at = tile->at.of[RHS] + (k / TERMS + t) * ways->rhs_pitch + tile->left + c;
            copy_quad(&stage->rhs[t][c / 4], (global const Slot *)a->rhs + at,
                      (k + t * TERMS < tile->end) & (c < tile->columns));
        }
    } else {
        const idx at = tile->at.of[RHS] + k * p->pitch[RHS] + tile->left * p->step[RHS];
#define COPY_RHS(run) copy_terms(stage->rhs[0], STEP, WIDTH, run, a->rhs, at, p->pitch[RHS], \
                                 p->step[RHS], tile->end - k, tile->columns, item)
        if (ways->rhs_down) COPY_RHS(ITEMS > 4 * STEP ? 8 : 4);
        else COPY_RHS(WIDTH);
    }
}
