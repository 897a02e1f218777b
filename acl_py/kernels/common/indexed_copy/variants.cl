// An indexed copy, as one walk over dst in which each index adds an offset into src.
//
// `rows` walks the starts of dst's rows. Along a row, either the index stays the same and a run of
// src is copied, or each element has an index of its own.

#define OPERANDS 3
#include "indices.cl"

#if SIZE == 16
typedef uint4 bits;
#define LANES 1
#else
#include "element.cl"
#endif

enum { DST, SRC, INDICES };

typedef struct { idx length, step[OPERANDS]; } Row;

#define OPERAND_ARGUMENTS global const bits *restrict src, global const void *restrict indices, \
    global bits *restrict dst, Indexing how, Walk rows, Row row

INLINE Offsets move_along(Offsets at, const Row *row, idx columns)
{
    UNROLL for (int o = 0; o < OPERANDS; o++) at.of[o] += columns * row->step[o];
    return at;
}

// A work-item moves 16 bytes. Its lanes are `per_row` apart, so that neighbours coalesce.
kernel void gather_lanes(OPERAND_ARGUMENTS, Divisor per_row, idx items)
{
    FOR_EACH(item, items) {
        idx number = item;
        const idx first = split(&number, &per_row);
        const Offsets start = locate(&rows, number);
        // A lane beyond the row reads the last column again, so that no load waits on a branch.
#define LANE(l) move_along(start, &row, min(first + (l) * per_row.value, row.length - 1))
        idx target[LANES < BATCH ? BATCH : LANES];
        if (!row.step[INDICES]) {
            const idx shared = find_target(indices, start.of[INDICES], &how, start.of[SRC],
                                           how.dtype, how.components);
            UNROLL for (int l = 0; l < LANES; l++) target[l] = shared;
        } else {
            UNROLL for (int l = 0; l < LANES; l += BATCH) {
                idx at[BATCH];
                UNROLL for (int b = 0; b < BATCH; b++)
                    at[b] = LANE(min(l + b, LANES - 1)).of[INDICES];
                find_targets(indices, at, &how, start.of[SRC], target + l);
            }
        }
        bits value[LANES];
        UNROLL for (int l = 0; l < LANES; l++) {
            const idx from = target[l] + LANE(l).of[SRC] - start.of[SRC];
            value[l] = (bits)0;
            if (target[l] != STRAY) value[l] = src[from];
        }
        UNROLL for (int l = 0; l < LANES; l++)
            if (first + l * per_row.value < row.length) dst[LANE(l).of[DST]] = value[l];
    }
}

#if SIZE < 16
// Each task takes a run of dst, a row at a time.
kernel void gather_runs(OPERAND_ARGUMENTS, Divisor length, idx count)
{
    const idx2 mine = share(count, get_global_id(0), get_global_size(0));
    for (idx i = mine.x, run; i < mine.y; i += run) {
        idx number = i;
        const idx column = split(&number, &length);
        const Offsets start = move_along(locate(&rows, number), &row, column);
        run = min(row.length - column, mine.y - i);
        if (row.step[INDICES]) {
#define PICK(dtype, components) \
    for (idx j = 0; j < run; j++) { \
        const Offsets at = move_along(start, &row, j); \
        const idx from = \
            find_target(indices, at.of[INDICES], &how, at.of[SRC], dtype, components); \
        dst[at.of[DST]] = from == STRAY ? 0 : src[from]; \
    }
            SPECIALISE(how, PICK)
            continue;
        }
        const idx to = start.of[DST];
        const idx from = find_target(indices, start.of[INDICES], &how, start.of[SRC], how.dtype,
                                     how.components);
        if (from != STRAY && row.step[DST] == 1 && row.step[SRC] == 1)
            for (size_t j = 0; j < run; j++) (dst + to)[j] = (src + from)[j];
        else
            for (idx j = 0; j < run; j++)
                dst[to + j * row.step[DST]] = from == STRAY ? 0 : src[from + j * row.step[SRC]];
    }
}
#endif
