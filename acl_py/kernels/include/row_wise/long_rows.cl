// For GPUs. A work-group keeps a long, dense row in all the registers of a compute unit, and so
// reads it once. The row is CHUNKS chunks, of which each work-item holds 8 elements that lie ITEMS
// apart. That coalesces at any alignment, and local memory brings neighbours together for a tree.

#include "stages.cl"

#define CHUNK (8 * ITEMS)
#define PADDED(i) ((i) + (i) / 32 * 4)  // against bank conflicts
#if PTX
#define EACH_CHUNK UNROLL for (int c = 0; c < CHUNKS; c++) if (c < chunks)
#else
#define EACH_CHUNK for (int c = 0; c < chunks; c++)
#endif
#define EACH_HELD UNROLL for (int i = 8 * c; i < 8 * c + 8; i++)
#define EXISTS(i) ((i) * ITEMS < left)
#define STAGED(i) ((local value *)memory->staged + PADDED(me))[PADDED((i) % 8 * ITEMS)]

typedef struct { value4 staged[PADDED(CHUNK) / 4], totals[CHUNKS * ITEMS / 4]; } Memory;

INLINE value total_of_8(int by, local const value4 *x)
{
    const value left = total_of_4(by, x[0]), right = total_of_4(by, x[1]);
    return COMBINE(by, left, right);
}

// Four levels of a tree, whose `count` is a multiple of 16. Neutral values follow what they give.
INLINE void climb(int by, local value4 *above, local const value4 *below, uint count)
{
    const uint me = get_local_id(0);
    value total = neutral(by);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (16 * me < count) {
        local const value4 *own = below + 4 * me;
        const value left = total_of_8(by, own), right = total_of_8(by, own + 2);
        total = COMBINE(by, left, right);
    }
    ((local value *)above)[me] = total;
}

// The tree of the first `count` totals, for every work-item.
INLINE value group_total(int by, local Memory *memory, uint count)
{
    climb(by, memory->staged, memory->totals, count);
    climb(by, memory->totals, memory->staged, ITEMS);
    climb(by, memory->staged, memory->totals, ITEMS / 16);
    barrier(CLK_LOCAL_MEM_FENCE);
    const value total = total_of_4(by, memory->staged[0]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
}

// Of a row's terms, after they are shifted by `centre`, or else of its elements. The row that a
// compute unit takes `soon` is fetched a chunk at a time: all at once, it holds up this one.
INLINE value row_total(int stage, value y[8 * CHUNKS], value centre, int left, int chunks,
                       global const bits *soon, local Memory *memory)
{
    const uint me = get_local_id(0);
    local value *totals = (local value *)memory->totals + me;
    if (BY(stage) == BY_MAXIMUM) {  // in any order
        value most = neutral(BY_MAXIMUM);
        EACH_CHUNK EACH_HELD most = fmax(most, y[i]);
        *totals = most;
        return group_total(BY_MAXIMUM, memory, ITEMS);
    }
    EACH_CHUNK {
        if (stage == TOTAL && soon) PREFETCH(soon + c * CHUNK + 8 * me);
        if (stage == TOTAL) EACH_HELD y[i] = shifted(y[i], centre);
        EACH_HELD STAGED(i) = stage == TOTAL ? term(y[i]) : y[i];
        if (c == chunks - 1) EACH_HELD if (!EXISTS(i)) STAGED(i) = neutral(BY(stage));
        barrier(CLK_LOCAL_MEM_FENCE);
        totals[c * ITEMS] = total_of_8(BY(stage), memory->staged + PADDED(8 * me) / 4);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return group_total(BY(stage), memory, chunks * ITEMS);
}

// It is not FOR_GPUS, with which pip's PoCL builds a kernel that crashes.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void long_rows(ROW_WISE, idx units)
{
    local Memory memory;
    const idx me = get_local_id(0), length = described.length;
    const int left = length - me, chunks = (length + CHUNK - 1) / CHUNK;
    const Offsets start = locate(&described.rows, get_group_id(0));
    const idx next = get_group_id(0) + units;
    global const bits *soon =
        next < described.count ? src + locate(&described.rows, next).of[SRC] : 0;
    src += (idx)(start.of[SRC] + me), dst += (idx)(start.of[DST] + me);

    value y[8 * CHUNKS];
    UNROLL for (int i = 0; i < 8 * CHUNKS; i++)
        y[i] = EXISTS(i) ? to_value(src[i * ITEMS]) : neutral(BY_MAXIMUM);
    value centre = 0;
    if (CENTRED) centre = centre_of(row_total(CENTRE, y, 0, left, chunks, soon, &memory), length);
    const value total = row_total(TOTAL, y, centre, left, chunks, soon, &memory);
    const value scale = scale_of(total, length, epsilon);
    EACH_CHUNK EACH_HELD if (EXISTS(i)) {
        value x = scaled(y[i], scale);
#if AFFINE
#define FACTOR(of_, o) to_value(of_[start.of[o] + (me + i * ITEMS) * step_of(&described.along, o)])
        if (described.has_weight) x *= FACTOR(weight, WEIGHT);
        if (described.has_bias) x += FACTOR(bias, BIAS);
#endif
        dst[i * ITEMS] = stored(x);
    }
}
