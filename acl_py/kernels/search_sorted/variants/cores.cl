// Each task takes a share of the values, and builds a tree for each row that it meets.
//
// Node 1 is a tree's root, node n has the children 2n and 2n + 1, and node 0 is the last sample. So
// the nodes that all searches visit share a few cache lines.
//
// The searches of a block advance together and never branch on the data, so that their cache
// misses overlap and nothing is mispredicted.

#include "../include/samples.cl"
#include "affinity.cl"

#define BLOCK 128

// Packing these loops' scattered loads into vectors costs more than it saves.
#define SCALAR _Pragma("clang loop vectorize(disable)")

INLINE void build_tree(global key *restrict tree, uint depth, global const bits *restrict sequence,
                       idx start, idx step, idx length, idx run)
{
    tree[0] = sample(sequence, start, step, length, run, 1u << depth);
    for (size_t node = 1, gap = 1u << depth; gap > 1; gap /= 2)
        SCALAR for (idx rank = gap / 2; rank < 1u << depth; rank += gap)
            tree[node++] = sample(sequence, start, step, length, run, rank);
}

// Whether `size` steps of the walk, from `first` on, visit neighbouring elements of an operand.
INLINE bool is_contiguous(const Walk *walk, idx first, idx size, int operand)
{
    if (!walk->inner_axes) return walk->outer_stride[operand] == 1;
    const Divisor *row = &walk->inner[0].size;
    return walk->inner[0].stride[operand] == 1 && split(&first, row) + size <= row->value;
}

INLINE void read_bounds(key *restrict bound, global const bits *restrict values, const Walk *walk,
                        idx first, idx size, idx right)
{
    if (is_contiguous(walk, first, size, VALUES)) {
        values += locate(walk, first).of[VALUES];
        for (size_t k = 0; k < size; k++) bound[k] = bound_of(values[k], right);
    } else {
        for (idx k = 0; k < size; k++)
            bound[k] = bound_of(values[locate(walk, first + k).of[VALUES]], right);
    }
}

// Here a node goes by its number plus one, which makes a step a subtraction with borrow.
INLINE size_t child(global const key *tree, size_t node, key bound)
{
    return 2 * node - (tree[node - 1] >= bound);
}

// Takes each search down 1, 2 or 4 levels. It is unrolled by hand, as PoCL 3.0 ignores the pragma.
INLINE void descend(idx *restrict nodes, const key *restrict bound, idx size,
                    global const key *restrict tree, int levels)
{
    SCALAR for (size_t k = 0; k < size; k++) {
        size_t node = child(tree, nodes[k], bound[k]);
        if (levels > 1) node = child(tree, node, bound[k]);
        if (levels > 2) node = child(tree, child(tree, node, bound[k]), bound[k]);
        nodes[k] = node;
    }
}

// The top four levels need no scattered load: each of their keys is compared with many bounds.
INLINE void descend_from_root(idx *restrict nodes, const key *restrict bound, idx size,
                              global const key *restrict tree)
{
#define BELOW(n) (tree[n] < bound[k])
#define SUBTREE(n) (BELOW(n) + BELOW(2 * n) + BELOW(2 * n + 1))
    for (size_t k = 0; k < size; k++)
        nodes[k] = 17 + SUBTREE(1) + SUBTREE(4) + SUBTREE(5) + SUBTREE(6) + SUBTREE(7);
}

INLINE void write_positions(global void *restrict dst, const idx *restrict position,
                            const Walk *walk, idx first, idx size, idx int64)
{
    const idx start = locate(walk, first).of[DST];
    if (!is_contiguous(walk, first, size, DST))
        for (idx k = 0; k < size; k++)
            put(dst, locate(walk, first + k).of[DST], position[k], int64);
    else if (int64)
        for (size_t k = 0; k < size; k++) ((global ulong *)dst)[start + k] = position[k];
    else
        for (size_t k = 0; k < size; k++) ((global uint *)dst)[start + k] = position[k];
}

kernel void cores(global const bits *restrict sequence, global const bits *restrict values,
                  global void *restrict dst, idx length, idx step, idx right, idx int64,
                  Walk walk, idx count, Walk rows, Divisor per_row, idx depth, idx run,
                  global key *restrict trees, idx room, AFFINITY)
{
    TAKE_TASK(task);
    const idx2 mine = share(count, task, get_global_size(0));
    const uint leaves = 1u << depth;
    global key *tree = trees + task * room;
    for (idx i = mine.x; i < mine.y;) {
        const idx row = divide(i, &per_row), start = locate(&rows, row).of[0];
        build_tree(tree, depth, sequence, start, step, length, run);
        for (const idx end = min(mine.y, (row + 1) * per_row.value); i < end;) {
            const idx size = min((idx)BLOCK, end - i);
            key bound[BLOCK];
            idx below[BLOCK];
            read_bounds(bound, values, &walk, i, size, right);
            if (depth >= 4) descend_from_root(below, bound, size, tree);
            else for (size_t k = 0; k < size; k++) below[k] = 2;
            for (uint pass = 1; pass < depth / 4; pass++) descend(below, bound, size, tree, 4);
            if (depth & 2) descend(below, bound, size, tree, 2);
            if (depth & 1) descend(below, bound, size, tree, 1);
            for (size_t k = 0; k < size; k++)
                below[k] = run_start(below[k] - 1 - leaves + (tree[0] < bound[k]), run, length);
            for (idx left = run - 1; left; left /= 2)
                for (size_t k = 0; k < size; k++)
                    below[k] = halve(sequence, start, step, below[k], left, bound[k]);
            for (size_t k = 0; k < size; k++)
                below[k] = is_past_all(bound[k], right) ? length : below[k];
            write_positions(dst, below, &walk, i, size, int64);
            i += size;
        }
    }
}
