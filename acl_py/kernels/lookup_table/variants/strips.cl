// A lookup for a CPU: a task for each core, and plain loops along lines of dst.
//
// Lines are cut into strips, so that the part of src that a strip reads stays in the cache.

#define OPERANDS 3
#define FLOAT_INDICES
#include "element.cl"
#include "indices.cl"
#include "prefetch.cl"
#include "affinity.cl"

enum { DST, INDICES, SRC };

typedef struct { idx size, stride[OPERANDS]; } Axis;

#define CHUNK 8  // elements between prefetches

INLINE bits pick(global const bits *restrict src, idx table, idx step, long index, idx size,
                 const Indexing *how)
{
    if (LIKELY((ulong)index < size)) return src[table + index * step];
    const idx position = resolve(index, size, how);
    return position == STRAY ? 0 : src[table + position * step];
}

INLINE void run(global const bits *restrict src, global const void *restrict indices,
                global bits *restrict dst, Offsets at, idx from, idx to, idx dst_step,
                idx index_step, idx table_step, idx step, idx dtype, const Indexing *how)
{
    const idx size = how->size[0];
    for (idx x = from; x < to; x++) {
        const long index = load_index(indices, at.of[INDICES] + x * index_step, dtype);
        const idx table = at.of[SRC] + x * table_step;
        dst[at.of[DST] + x * dst_step] = pick(src, table, step, index, size, how);
    }
}

// A run of contiguous int32 or int64 indices. Random reads and short strips give the hardware
// little to predict, so what lies at `soon` is prefetched meanwhile: of src, `ahead` elements.
INLINE void dense_run(global const bits *restrict src, global const void *restrict indices,
                      global bits *restrict dst, Offsets at, idx count, idx table_step, idx step,
                      idx dtype, const Indexing *how, Offsets soon, idx ahead)
{
    const idx size = how->size[0], index_bytes = dtype == I32 ? 4 : 8;
    idx x = 0;
    for (; x + CHUNK <= count; x += CHUNK) {
        if (x < ahead) PREFETCH(src + (soon.of[SRC] + x));
        PREFETCH((global const uchar *)indices + (soon.of[INDICES] + x) * index_bytes);
        PREFETCH(dst + (soon.of[DST] + x));
        global bits *to = dst + (at.of[DST] + x);
        global const bits *tables = src + (at.of[SRC] + x * table_step);
        const idx first = at.of[INDICES] + x;
        _Pragma("unroll") for (int i = 0; i < CHUNK; i++) {
            const long index = load_index(indices, first + i, dtype);
            to[i] = pick(tables, i * table_step, step, index, size, how);
        }
    }
    run(src, indices, dst, at, x, count, 1, 1, table_step, step, dtype, how);
}

// `walk` goes to each plane of `down` lines. The tasks share the lines of all the strips.
kernel void strips(global const bits *restrict src, global const void *restrict indices,
                   global bits *restrict dst, Walk walk, idx lines, Axis down, Axis across,
                   idx width, Indexing how, AFFINITY)
{
    TAKE_TASK(task);
    const idx strips = (across.size + width - 1) / width, size = how.size[0], step = how.stride[0];
    const bool dense = across.stride[DST] == 1 && across.stride[INDICES] == 1;
    const bool in_rows = dense && across.stride[SRC] == 0 && step == 1;
    const bool in_columns = dense && across.stride[SRC] == 1;
    const idx2 mine = share(lines, task, get_global_size(0));
    for (idx i = mine.x; i < mine.y;) {
        const idx strip = i / down.size, left = strip % strips * width;
        const idx count = min(width, across.size - left);
        const Offsets plane = locate(&walk, strip / strips);
        const idx next_strip = locate(&walk, (strip + 1) / strips).of[SRC]
                               + (strip + 1) % strips * width;
        for (idx y = i % down.size; y < down.size && i < mine.y; y++, i++) {
            Offsets at;
            for (int o = 0; o < OPERANDS; o++)
                at.of[o] = plane.of[o] + y * down.stride[o] + left * across.stride[o];
            Offsets soon;
            for (int o = 0; o < OPERANDS; o++) soon.of[o] = at.of[o] + down.stride[o];
            if (in_columns) soon.of[SRC] = next_strip + y * step;
#define DENSE(dtype) \
    if (in_rows) dense_run(src, indices, dst, at, count, 0, 1, dtype, &how, soon, size); \
    else dense_run(src, indices, dst, at, count, 1, step, dtype, &how, soon, y < size ? count : 0);
            if ((in_rows || in_columns) && how.dtype == I32) { DENSE(I32) }
            else if ((in_rows || in_columns) && how.dtype == I64) { DENSE(I64) }
            else run(src, indices, dst, at, 0, count, across.stride[DST], across.stride[INDICES],
                     across.stride[SRC], step, how.dtype, &how);
        }
    }
}
