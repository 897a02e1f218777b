// How a CPU reads indices: a chunk at a time, in loops without branches, which it can vectorise.

#include "reduce.cl"
#include "indices.cl"
#include "prefetch.cl"

#define CHUNK 512

// Consecutive indices whose offsets, in indices and updates, have constant steps.
typedef struct { Offsets at, step; idx count; } Chunk;

INLINE Chunk chunk_at(const Walk *batch, idx first, idx end)
{
    Chunk chunk;
    chunk.at = locate(batch, first);
    chunk.count = min(end - first, (idx)CHUNK);
    for (int o = 0; o < 2; o++)
        chunk.step.of[o] = batch->inner_axes ? batch->inner[0].stride[o] : batch->outer_stride[o];
    const Divisor *row = &batch->inner[0].size;
    if (batch->inner_axes) chunk.count = min(chunk.count, row->value - split(&first, row));
    return chunk;
}

// What `find_target` gives for each index of the chunk. No indexed axis is empty.
INLINE void find_chunk(global const void *indices, const Chunk *chunk, const Indexing *how,
                       idx start, idx *restrict target)
{
    const size_t count = chunk->count;
    const idx step = chunk->step.of[INDICES];
    for (size_t j = 0; j < count; j++) target[j] = start;
    for (idx c = 0; c < how->components; c++) {
        const idx at = chunk->at.of[INDICES] + c * how->step, stride = how->stride[c];
        const idx skip = how->clip ? 0 : STRAY;
#define RESOLVE(type, read) \
    const type last = how->size[c] - 1, wrap = how->wrap ? how->size[c] : 0; \
    for (size_t j = 0; j < count; j++) { \
        const type given = read, index = given + (given < 0 ? wrap : 0); \
        const type position = index < 0 ? 0 : index > last ? last : index; \
        const idx stray = (position != index ? skip : 0) | (target[j] == STRAY ? STRAY : 0); \
        target[j] = (target[j] + (idx)position * stride) | stray; \
    }
#define DENSE(type, step) RESOLVE(type, ((global const type *)indices + at)[j * step])
        if (!WIDE && how->dtype == I32 && step == 1) { DENSE(int, 1) }
        else if (!WIDE && how->dtype == I32 && step == 2) { DENSE(int, 2) }
        else if (how->dtype == I64 && step == 1) { DENSE(long, 1) }
        else if (how->dtype == I64 && step == 2) { DENSE(long, 2) }
        else { RESOLVE(long, load_index(indices, at + (idx)j * step, how->dtype)) }
    }
}
