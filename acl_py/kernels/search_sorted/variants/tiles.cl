// A work-group takes `span` consecutive values, and keeps a tree for each of their rows.

#include "../include/local_tree.cl"
#include "../include/samples.cl"
#include "vectors.cl"

#define BATCH 4  // searches that a work-item interleaves
#define EACH(k) UNROLL for (int k = 0; k < BATCH; k++)

// A batch is the steps of the walk from `first`, a work-group apart, that are not beyond `last`.
INLINE idx member(idx first, int k) { return first + k * (idx)get_local_size(0); }

INLINE bool is_plain(const Walk *walk, idx first, idx last)
{
    return !walk->inner_axes && member(first, BATCH - 1) <= last;
}

INLINE idx plain_offset(const Walk *walk, int operand, idx i)
{
    return walk->start[operand] + i * walk->outer_stride[operand];
}

INLINE void read_batch(bits *batch, global const bits *restrict values, const Walk *walk,
                       idx first, idx last)
{
    if (is_plain(walk, first, last))
        EACH(k) batch[k] = values[plain_offset(walk, VALUES, member(first, k))];
    else if (first <= last)
        EACH(k) batch[k] = values[locate(walk, min(member(first, k), last)).of[VALUES]];
}

INLINE void write_batch(global void *restrict dst, const idx *positions, const Walk *walk,
                        idx first, idx last, idx int64)
{
    if (!is_plain(walk, first, last)) {
        EACH(k) {
            const idx i = member(first, k);
            if (i <= last) put(dst, locate(walk, i).of[DST], positions[k], int64);
        }
    } else if (int64) {
        EACH(k) put(dst, plain_offset(walk, DST, member(first, k)), positions[k], true);
    } else {
        EACH(k) put(dst, plain_offset(walk, DST, member(first, k)), positions[k], false);
    }
}

// The trees of `count` rows, one after another. Node 0 of each gets its last sample.
INLINE void build_trees(local key *trees, uint depth, global const bits *restrict sequence,
                        const Walk *rows, idx first_row, uint count, idx step, idx length, idx run)
{
    const uint samples = count << depth, mask = (1u << depth) - 1;
    for (uint first = get_local_id(0); first < samples; first = member(first, BATCH)) {
        idx start[BATCH];
        key keys[BATCH];
        EACH(k) start[k] = first_row + min((uint)member(first, k) >> depth, count - 1);
        if (rows->inner_axes) EACH(k) start[k] = locate(rows, start[k]).of[0];
        else EACH(k) start[k] = plain_offset(rows, 0, start[k]);
        EACH(k) {
            const idx rank = (member(first, k) & mask) + 1;
            keys[k] = sample(sequence, start[k], step, length, run, rank);
        }
        EACH(k) {
            const uint s = member(first, k);
            if (s < samples) trees[(s & ~mask) + reversed(s + 1, depth)] = keys[k];
        }
    }
}

// How many samples are below each bound, in the trees that begin at `node`.
INLINE void descend(idx *below, local const key *trees, uint depth, uint *node, const key *bound)
{
    EACH(k) below[k] = at_node(trees, node[k]) < bound[k];
#if PTX && SIZE <= 4  // three instructions a step, where the compiler would take five
    const uint base = (size_t)trees;
    EACH(k) node[k] += base;
    UNROLL for (int level = 0; level < MAX_DEPTH; level++) if (level < depth) EACH(k) asm volatile(
        "{ .reg .u32 x; .reg .pred p; add.u32 x, %0, %2; ld.shared.u32 x, [x];"
        "setp.lt.u32 p, x, %1; @p add.u32 %0, %0, %2; }"
        : "+r"(node[k]) : "r"(bound[k]), "r"(4 << level) : "memory");
    EACH(k) node[k] -= base;
#else
    FOR_UP_TO(level, depth, MAX_DEPTH) {
        EACH(k) node[k] = step_down(trees, node[k], level, bound[k]);
    }
#endif
    EACH(k) below[k] += reversed(node[k] / (uint)sizeof(key), depth);
}

#define TILES global const bits *restrict sequence, global const bits *restrict values, \
    global void *restrict dst, idx length, idx step, idx right, idx int64, Walk walk, idx count, \
    Walk rows, Divisor per_row, idx levels, idx run, idx span, idx tile_count, local key *trees

kernel void tiles(TILES)
{
    const uint depth = levels, tree_bytes = sizeof(key) << depth;
    for (idx tile = get_group_id(0); tile < tile_count; tile += get_num_groups(0)) {
        const idx begin = tile * span, last = min(begin + span, count) - 1;
        const idx first_row = divide(begin, &per_row);
        const uint more_rows = divide(last, &per_row) - first_row;
        // Values are asked for one iteration early, so that the wait overlaps other work.
        bits next[BATCH];
        read_batch(next, values, &walk, begin + get_local_id(0), last);
        build_trees(trees, depth, sequence, &rows, first_row, more_rows + 1, step, length, run);
        barrier(CLK_LOCAL_MEM_FENCE);

        for (idx first = begin + get_local_id(0); first <= last; first = member(first, BATCH)) {
            key bound[BATCH];
            uint node[BATCH];
            idx below[BATCH];
            EACH(k) bound[k] = bound_of(next[k], right);
            read_batch(next, values, &walk, member(first, BATCH), last);
            EACH(k) node[k] = 0;
            if (more_rows) EACH(k) {
                const uint row = divide(min(member(first, k), last), &per_row) - first_row;
                node[k] = row * tree_bytes;
            }
            descend(below, trees, depth, node, bound);
            if (run > 1) {
                idx start[BATCH];
                EACH(k) {
                    const uint row = node[k] / (uint)sizeof(key) >> depth;
                    start[k] = locate(&rows, first_row + row).of[0];
                    below[k] = run_start(below[k], run, length);
                }
                for (idx left = run - 1; left; left /= 2)
                    EACH(k) below[k] = halve(sequence, start[k], step, below[k], left, bound[k]);
            }
            EACH(k) below[k] = is_past_all(bound[k], right) ? length : below[k];
            write_batch(dst, below, &walk, first, last, int64);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// In half the instructions, where a tree holds all of its row, and a batch can be neighbours of one
// row that are aligned in values and in dst. Only the last batch of all may be short.
kernel void dense_tiles(TILES)
{
    const uint depth = levels;
    const idx begin = get_group_id(0) * span, end = min(begin + span, count);
    const idx first_row = divide(begin, &per_row), apart = BATCH * get_local_size(0);
    const uint row_count = divide(end - 1, &per_row) - first_row + 1;
    values += walk.start[VALUES];
    idx first = begin + BATCH * get_local_id(0);
#define READ(i) (i + BATCH <= end ? *(global const bits4 *)(values + i) : (bits4)0)
    bits4 next = READ(first);
    build_trees(trees, depth, sequence, &rows, first_row, row_count, step, length, 1);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (; first < end; first += apart) {
        bits value[BATCH] = {next.s0, next.s1, next.s2, next.s3};
        const bool is_whole = first + BATCH <= end;
        if (!is_whole) EACH(k) value[k] = values[min(first + k, end - 1)];
        next = READ(first + apart);
        key bound[BATCH];
        uint node[BATCH];
        idx below[BATCH];
        const uint root = (divide(first, &per_row) - first_row) * sizeof(key) << depth;
        EACH(k) bound[k] = bound_of(value[k], right), node[k] = root;
        descend(below, trees, depth, node, bound);
        EACH(k) below[k] = is_past_all(bound[k], right) ? length : below[k];
        const idx at = walk.start[DST] + first;
        const uint4 positions = (uint4)(below[0], below[1], below[2], below[3]);
        if (!is_whole) {
            EACH(k) if (first + k < end) put(dst, at + k, below[k], int64);
        } else if (int64) {
            ((global ulong4 *)dst)[at / BATCH] = convert_ulong4(positions);
        } else {
            ((global uint4 *)dst)[at / BATCH] = positions;
        }
    }
}
