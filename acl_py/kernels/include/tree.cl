// The pairwise tree of common/tree.py: neighbours are combined in pairs until one value is left.
//
// Any aligned run whose length is a power of two is a subtree, so a work-item, a work-group or a
// launch can take one, and fill a missing tail with `neutral`. A sum's last step, adding +0, is
// left to the caller. VALUE is float, double, uint or ulong.

#include "addressing.cl"

#define PASTED(a, b) a##b
#define VALUES(type, n) PASTED(type, n)

typedef VALUE value;
typedef VALUES(VALUE, 4) value4;
typedef VALUES(VALUE, 16) value16;

enum { BY_SUM = 1, BY_PRODUCT, BY_MAXIMUM };

// For scalars and vectors alike. A maximum may or may not keep a NaN.
#define COMBINE(by, a, b) \
    ((by) == BY_SUM ? (a) + (b) : (by) == BY_PRODUCT ? (a) * (b) : ((a) > (b) ? (a) : (b)))

// What changes no bit of a value that it is combined with.
INLINE value neutral(int by)
{
    const bool is_float = (value)0.5f != 0;
    return by == BY_PRODUCT ? 1 : is_float ? (by == BY_SUM ? -0.0f : -INFINITY) : 0;
}

INLINE value total_of_4(int by, value4 x)
{
    const value left = COMBINE(by, x.s0, x.s1), right = COMBINE(by, x.s2, x.s3);
    return COMBINE(by, left, right);
}

// A tree that grows by a leaf at a time. It holds a finished subtree for each set bit of `leaves`,
// which must start at 0.
typedef struct { idx leaves; value subtree[8 * sizeof(idx)]; } Tree;

INLINE void add_leaf(int by, Tree *tree, value x)
{
    int level = 0;
    IN_ORDER for (; tree->leaves >> level & 1; level++) x = COMBINE(by, tree->subtree[level], x);
    tree->subtree[level] = x;
    tree->leaves++;
}

INLINE value total_of_tree(int by, const Tree *tree)
{
    value total = neutral(by);
    IN_ORDER for (int level = 0; tree->leaves >> level; level++)
        if (tree->leaves >> level & 1) total = COMBINE(by, tree->subtree[level], total);
    return total;
}
