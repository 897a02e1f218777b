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
