// A work-group copies some tables to local memory, and looks them up there. So global memory sees
// only contiguous lines, whatever the indices are.
//
// A tile is lines of contiguous elements. Either each line of src is a table, or, `across`, each
// column is one.

#define OPERANDS 3
#define FLOAT_INDICES
#include "vectors.cl"
#include "indices.cl"

enum { DST, INDICES, SRC };

typedef struct {
    idx across;
    Divisor tiles;  // into how many the tables at one step of the walk are cut
    idx tables, tile_tables;  // at one step of the walk, and in a whole tile
    idx tile_stride[OPERANDS], line_stride[OPERANDS];
    Divisor src_width, dst_width;  // of a whole tile's lines, in vectors
    idx picks;  // elements of dst for each table
} Tiling;

// Where vector number i of a tile lies, in elements, and whether the tile reaches so far.
INLINE bool place(idx i, const Divisor *width, idx lines, idx columns, int vector, idx2 *at)
{
    const idx column = split(&i, width) * vector;
    *at = (idx2)(i, column);
    return i < lines && column < columns;
}

INLINE void stage(global const bits *restrict src, idx start, local bits *tile, const Tiling *t,
                  idx lines, idx columns, int vector)
{
    const idx group = get_local_size(0), count = lines * t->src_width.value;
    for (idx i = get_local_id(0); i < count; i += DEPTH * group) {
        bits4 held[DEPTH];
        UNROLL for (int d = 0; d < DEPTH; d++) {
            idx2 at;
            held[d] = 0;
            if (!place(i + d * group, &t->src_width, lines, columns, vector, &at)) continue;
            global const bits *from = src + (start + at.x * t->line_stride[SRC] + at.y);
            if (vector == 4) held[d] = *(global const bits4 *)from;
            else held[d].x = *from;
        }
        UNROLL for (int d = 0; d < DEPTH; d++) {
            const idx to = i + d * group;
            if (to >= count) continue;
            if (vector == 4) ((local bits4 *)tile)[to] = held[d];
            else tile[to] = held[d].x;
        }
    }
}

INLINE bits pick_one(local const bits *table, idx step, long index, const Indexing *how)
{
    const idx position = resolve(index, how->size[0], how);
    return position == STRAY ? 0 : table[position * step];
}

// `dtype` is a constant for the common kinds of index, whose loads are then all in flight together.
INLINE void pick(local const bits *tile, global const void *restrict indices,
                 global bits *restrict dst, Offsets start, const Tiling *t, const Indexing *how,
                 idx lines, idx columns, int vector, idx dtype, int depth)
{
    const idx group = get_local_size(0), count = lines * t->dst_width.value;
    const idx pitch = t->src_width.value * vector;
    const idx step = t->across ? pitch : 1, next = t->across;
    for (idx i = get_local_id(0); i < count; i += depth * group) {
        long4 index[DEPTH];
        idx2 at[DEPTH];
        bool inside[DEPTH];
        UNROLL for (int d = 0; d < depth; d++) {
            inside[d] = place(i + d * group, &t->dst_width, lines, columns, vector, &at[d]);
            const idx from = start.of[INDICES] + at[d].x * t->line_stride[INDICES] + at[d].y;
            int4 narrow = 0;
            index[d] = 0;
            if (vector == 4 && dtype == I32) {
                if (inside[d]) narrow = ((global const int4 *)indices)[from / 4];
                index[d] = convert_long4(narrow);
            } else if (inside[d] && vector == 4 && dtype == I64) {
                index[d] = ((global const long4 *)indices)[from / 4];
            } else if (inside[d]) {
                index[d].x = load_index(indices, from, dtype);
                if (vector == 4) {
                    index[d].y = load_index(indices, from + 1, dtype);
                    index[d].z = load_index(indices, from + 2, dtype);
                    index[d].w = load_index(indices, from + 3, dtype);
                }
            }
        }
        UNROLL for (int d = 0; d < depth; d++) {
            if (!inside[d]) continue;
            local const bits *table = tile + (t->across ? at[d].y : at[d].x * pitch);
            global bits *to = dst + (start.of[DST] + at[d].x * t->line_stride[DST] + at[d].y);
#define PICK(lane, index) pick_one(table + lane * next, step, index, how)
            if (vector == 4)
                *(global bits4 *)to = (bits4)(PICK(0, index[d].x), PICK(1, index[d].y),
                                              PICK(2, index[d].z), PICK(3, index[d].w));
            else *to = PICK(0, index[d].x);
        }
    }
}

#define TILES(name, vector) \
kernel void name(global const bits *restrict src, global const void *restrict indices, \
                 global bits *restrict dst, local bits4 *room, Walk walk, Tiling t, Indexing how) \
{ \
    local bits *tile = (local bits *)room; \
    idx step = get_group_id(0); \
    const idx number = split(&step, &t.tiles), size = how.size[0]; \
    const idx tables = min(t.tile_tables, t.tables - number * t.tile_tables); \
    Offsets start = locate(&walk, step); \
    UNROLL for (int o = 0; o < OPERANDS; o++) start.of[o] += number * t.tile_stride[o]; \
    stage(src, start.of[SRC], tile, &t, t.across ? size : tables, t.across ? tables : size, \
          vector); \
    barrier(CLK_LOCAL_MEM_FENCE); \
    const idx lines = t.across ? t.picks : tables, columns = t.across ? tables : t.picks; \
    if (how.dtype == I32) \
        pick(tile, indices, dst, start, &t, &how, lines, columns, vector, I32, DEPTH); \
    else if (how.dtype == I64) \
        pick(tile, indices, dst, start, &t, &how, lines, columns, vector, I64, DEPTH / 2); \
    else pick(tile, indices, dst, start, &t, &how, lines, columns, vector, how.dtype, 1); \
}

TILES(tiles_1, 1)
TILES(tiles_4, 4)
