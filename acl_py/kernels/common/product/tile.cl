// A work-group's HEIGHT x WIDTH results, of which each work-item stores ROWS quads.

#include "slots.cl"

#define DOWN (HEIGHT / ROWS)
#define ACROSS (WIDTH / 4)
#define ITEMS (DOWN * ACROSS)
#define SLOT(quads, at) ((local Slot *)(quads))[at]
#define STAGE_QUADS (uint)(sizeof(Stage) / sizeof(Quad))  // each kernel has a Stage of its own
#define TENSOR_CORES (QUANTIZED && PTX >= 80)

// A work-item's place among rows of `across`. 32 neighbours take 8 places down and 4 across, in the
// order that suits local memory's banks.
INLINE uint lane_x(uint i, uint across)
{
    return i / 32 % (across / 4) * 4 + (TENSOR_CORES ? i % 4 : i % 2 + i / 4 % 2 * 2);
}

INLINE uint lane_y(uint i, uint across)
{
    const uint own = TENSOR_CORES ? i / 4 % 2 * 4 + i / 8 % 4 : i / 2 % 2 + i / 8 % 4 * 2;
    return i / (8 * across) * 8 + own;
}

// How each operand lies. Quads are aligned, and `in_words` only the buffer is. With `rhs_pitch`,
// rhs is rows of that many slots, in quads. Otherwise neighbouring work-items go `down` an operand,
// if that coalesces their accesses.
typedef struct {
    idx lhs_in_quads, lhs_in_words, lhs_down, rhs_pitch, rhs_down, dst_in_quads, dst_down;
} Ways;

// Where it begins, how many rows and columns there are from there on, and where its terms end.
typedef struct { Offsets at; idx top, left, rows, columns, end; } Tile;

INLINE Tile tile_at(const Product *p, idx serial, const Divisor *across, const Divisor *down)
{
    const idx left = split(&serial, across) * WIDTH, top = split(&serial, down) * HEIGHT;
    return (Tile){matrix_at(p, serial), top, left, p->height - top, p->width - left, p->depth};
}

// The same number, which NVIDIA's compiler must then keep. It would work it out again at each step.
INLINE idx pinned(idx x)
{
#if PTX >= 70 && !WIDE
    asm volatile("shfl.sync.bfly.b32 %0, %0, 0, 31, -1;" : "+r"(x));
#endif
    return x;
}

INLINE local void *pinned_address(local void *place)
{
    return PTX ? (local void *)(size_t)pinned((size_t)place) : place;
}

// A few results at a time, so that their biases are loaded together. One that does not exist is
// worked out as the nearest that does, since a branch would part those loads.
INLINE void store_tile(const Arguments *a, const Tile *tile, const Ways *ways, uint item,
                       local const Quad totals[HEIGHT][ACROSS + 1], local const idx *row_dst)
{
#ifdef POCL_DEVICE_ADDRESS_BITS  // pip's PoCL miscompiles the batches
    FOR(i, 4 * ROWS) {
        const uint r = (item + i * ITEMS) / WIDTH, c = item % WIDTH;
        const idx m = tile->top + r, n = tile->left + c;
        if (r < tile->rows && c < tile->columns)
            store(a, result_at(a->product, &tile->at, row_dst[r], m, n), SLOT(totals[r], c));
    }
#else
#define BATCH LESSER(4, ROWS)
#define FIND(i, r, c, run) \
    const idx m = tile->top + LESSER(r, tile->rows - 1); \
    const idx n = tile->left + LESSER(c, tile->columns - run); \
    const Offsets at = result_at(a->product, &tile->at, row_dst[r], m, n); \
    to[i] = at.of[DST], exists[i] = (r < tile->rows) & (c < tile->columns); \
    if (SIMULATOR && !exists[i]) continue  // where dst is the bias, it would see a race
    idx to[4];
    bool exists[4];
    if (ways->dst_in_quads) _Pragma("unroll 1") for (uint first = 0; first < ROWS; first += BATCH) {
        Results results[BATCH];
        FOR(i, BATCH) {
            const uint r = item / ACROSS + (first + i) * DOWN, c = item % ACROSS * 4;
            FIND(i, r, c, 4);
            results[i] = to_results(a, at, a->product->step, totals[r][c / 4]);
        }
        FOR(i, BATCH) if (exists[i]) *(global Results *)(a->dst + to[i]) = results[i];
    }
    else _Pragma("unroll 1") for (uint first = 0; first < 4 * ROWS; first += 4) {
        Result results[4];
        FOR(i, 4) {
            const uint e = item + (first + i) * ITEMS;
            const uint r = ways->dst_down ? e % HEIGHT : e / WIDTH;
            const uint c = ways->dst_down ? e / HEIGHT : e % WIDTH;
            FIND(i, r, c, 1);
            results[i] = to_result(a, SLOT(totals[r], c), at.of[BIAS], SCALE_OF(at));
        }
        FOR(i, 4) if (exists[i]) a->dst[to[i]] = results[i];
    }
#endif
}
