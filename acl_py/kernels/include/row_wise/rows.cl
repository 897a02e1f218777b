// For CPUs. A task takes a segment of a row at a time, with vectors along it.

#include "runs.cl"

// Terms are made a CHUNK at a time, and go up four levels of the tree before they are stored.
#define CHUNK 64
typedef union { value lane[CHUNK]; value16 vector[4]; } Chunk;

#define LANE_NUMBERS (value16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

// Each quarter gets the two pairs of that quarter of a, and then those of b. A shuffle that stays
// within 16 bytes is the cheapest.
INLINE value16 pairs_in_quarters(int by, value16 a, value16 b)
{
    const value16 even = (value16)(a.s02, b.s02, a.s46, b.s46, a.s8a, b.s8a, a.sce, b.sce);
    value16 odd = (value16)(a.s13, b.s13, a.s57, b.s57, a.s9b, b.s9b, a.sdf, b.sdf);
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__AVX2__) && !defined(__AVX512F__)
    if (by == BY_SUM && sizeof(value) == 4) {  // hidden, or it becomes vhaddps: slower on Zen
        union { value16 whole; float8 part[2]; } hidden = {odd};
        __asm__("" : "+x"(hidden.part[0]), "+x"(hidden.part[1]));
        odd = hidden.whole;
    }
#endif
    return by == BY_MAXIMUM ? COMBINE(by, a, b) : COMBINE(by, even, odd);
}

// The total of each of the four vectors, of which the first `count` terms exist.
INLINE value4 vector_totals(int by, const Chunk *terms, idx count)
{
    value16 x[4];
    _Pragma("unroll") for (int v = 0; v < 4; v++) x[v] = terms->vector[v];
    if (count < CHUNK) {
        _Pragma("unroll") for (int v = 0; v < 4; v++)
            x[v] = LANE_NUMBERS + (value)(16 * v) < (value)count ? x[v] : (value16)neutral(by);
    }
    const value16 quads = pairs_in_quarters(
        by, pairs_in_quarters(by, x[0], x[1]), pairs_in_quarters(by, x[2], x[3]));
    const value4 left = COMBINE(by, quads.s0123, quads.s4567);
    const value4 right = COMBINE(by, quads.s89ab, quads.scdef);
    return COMBINE(by, left, right);
}

INLINE void read_chunk(Chunk *terms, global const value16 *from)
{
    _Pragma("unroll") for (int v = 0; v < 4; v++) terms->vector[v] = from[v];
}

// Overwrites the `count` vectors, which are read in whole chunks.
INLINE value total_of_chunks(int by, global value4 *x, long count)
{
    for (; count > 1; count = (count + 15) / 16) EACH(k, (count + 15) / 16) {
        Chunk terms;
        read_chunk(&terms, (global value16 *)(x + 16 * k));
        x[k] = vector_totals(by, &terms, 4 * (count - 16 * k));
    }
    return total_of_4(by, x[0]);
}

INLINE void prefetch_chunk(global const bits *at)
{
    _Pragma("unroll") for (int line = 0; line < SIZE; line++) PREFETCH(at + line * CHUNK / SIZE);
}

// The terms of a stage. TOTAL also shifts `kept`.
INLINE void make_terms(int s, Chunk *restrict terms, Values kept, value centre)
{
    if (MAPS && s == TOTAL) {
        EACH_PADDED(k, CHUNK) terms->lane[k] = term(kept[k] = shifted(kept[k], centre));
    } else {
        read_chunk(terms, (global value16 *)kept);
    }
}

INLINE void shift_all(Values kept, value centre, idx count)
{
    EACH_PADDED(k, count) kept[k] = shifted(kept[k], centre);
}

// The total of a stage over what is `kept`. Meanwhile the cache fetches as much from `ahead`.
INLINE value kept_total(int s, Values kept, global value4 *chunks, idx count, value centre,
                        global const bits *ahead)
{
    chunks[0] = neutral(BY(s));
    for (idx done = 0; done < count; done += CHUNK) {
        Chunk terms;
        prefetch_chunk(ahead + done);
        make_terms(s, &terms, kept + done, centre);
        const value4 totals = vector_totals(BY(s), &terms, count - done);
        if (count <= CHUNK) return total_of_4(BY(s), totals);
        chunks[done / CHUNK] = totals;
    }
    return total_of_chunks(BY(s), chunks, (count + CHUNK - 1) / CHUNK);
}

// The total of terms that lie densely in src, with no copy.
INLINE value dense_total(global const bits *restrict from, global value4 *chunks, idx count)
{
    EACH(n, count / CHUNK) {
        Chunk terms;
        prefetch_chunk(from + n * CHUNK + 8192 / SIZE);
        _Pragma("unroll") for (int v = 0; v < CHUNK; v += 16)
            EACH_PADDED(k, 16) terms.lane[v + k] = to_value(from[n * CHUNK + v + k]);
        chunks[n] = vector_totals(TOTAL_BY, &terms, CHUNK);
    }
    if (count % CHUNK) {
        Chunk terms = {{0}};
        EACH(k, count % CHUNK) terms.lane[k] = to_value(from[count / CHUNK * CHUNK + k]);
        chunks[count / CHUNK] = vector_totals(TOTAL_BY, &terms, count % CHUNK);
    }
    return total_of_chunks(TOTAL_BY, chunks, (count + CHUNK - 1) / CHUNK);
}

// The total of a segment that nothing else needs, taken a BLOCK at a time to stay in the cache.
INLINE value streamed_total(global value *kept, global value4 *chunks, global const bits *src,
                            Offsets start, const Walk *along, idx first, idx count)
{
    Tree tree;
    tree.leaves = 0;
    for (const idx end = first + count; first < end; first += BLOCK) {
        const idx length = lesser(BLOCK, end - first);
        global const bits *from = src + (idx)(start.of[SRC] + locate(along, first).of[SRC]);
        value total;
        if (step_of(along, SRC) == 1 && length >= CHUNK && run_from(along, first) >= length) {
            total = dense_total(from, chunks, length);
        } else {
            load(kept, src, start, along, first, length);
            total = kept_total(TOTAL, kept, chunks, length, 0, from + length);
        }
        if (count <= BLOCK) return total;
        add_leaf(TOTAL_BY, &tree, total);
    }
    return total_of_tree(TOTAL_BY, &tree);
}

// A task's room has `most` values that are kept, and then the totals of their chunks.
kernel void rows(ROW_WISE, idx span, global value *rooms, idx room_size, idx most, AFFINITY)
{
    TAKE_TASK(task);
    const Layout *layout = &described;
    const Walk *along = &layout->along;
    global value *kept = rooms + (size_t)task * room_size;
    global value4 *chunks = (global value4 *)(kept + most);
    const idx2 mine = share(layout->count * segments, task, get_global_size(0));
    for (idx n = mine.x; n < mine.y; n++) {
        const idx row = segments > 1 ? n / segments : n, segment = n - row * segments;
        const idx first = segment * span, count = lesser(span, layout->length - first);
        const Offsets start = locate(&layout->rows, row);
#if MAPS
        const Offsets at = locate(along, first);
        global const bits *to = dst + (idx)(start.of[DST] + at.of[DST]);
        global const bits *next = src + (idx)(start.of[SRC] + at.of[SRC]) + count;
        load(kept, src, start, along, first, count);
        value centre = 0, total = 0;
        if (RUNS(CENTRE)) total = kept_total(CENTRE, kept, chunks, count, 0, stage ? next : to);
        if (stage != CENTRE) centre = RUNS(CENTRE) ? centre_of(total, count) : CENTRE_AT(row);
        if (RUNS(TOTAL)) total = kept_total(TOTAL, kept, chunks, count, centre, next);
        if (RUNS(WRITE)) {
            if (!RUNS(TOTAL)) shift_all(kept, centre, count);
            const value scale = RUNS(TOTAL) ? scale_of(total, count, epsilon) : SCALE_AT(row);
            store(IN_CONTEXT, kept, 0, scale, start, along, first, count);
            continue;
        }
#else
        const value total = streamed_total(kept, chunks, src, start, along, first, count);
#endif
        store_total(IN_CONTEXT, row, segment, total);
    }
}
