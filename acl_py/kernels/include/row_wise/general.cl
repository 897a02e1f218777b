// A work-item takes each row, an element at a time.

#include "stages.cl"

#define AT(o) (first.of[o] + locate(&layout->along, i).of[o])
#define EACH_ELEMENT for (idx i = 0; i < layout->length; i++)

kernel void general(ROW_WISE)
{
    const Layout *layout = &described;
    FOR_EACH(row, layout->count) {
        const Offsets first = locate(&layout->rows, row);
#if GIVEN
        const value centre = CENTRE_AT(row), scale = SCALE_AT(row);
#else
        Tree tree;
        tree.leaves = 0;
        if (CENTRED) EACH_ELEMENT add_leaf(CENTRE_BY, &tree, to_value(src[AT(SRC)]));
        const value centre = centre_of(total_of_tree(CENTRE_BY, &tree), layout->length);
        tree.leaves = 0;
        EACH_ELEMENT add_leaf(TOTAL_BY, &tree, term(shifted(to_value(src[AT(SRC)]), centre)));
        const value scale = scale_of(total_of_tree(TOTAL_BY, &tree), layout->length, epsilon);
#endif
#if MAPS
        EACH_ELEMENT {
            value y = scaled(shifted(to_value(src[AT(SRC)]), centre), scale);
#if AFFINE
            if (layout->has_weight) y *= to_value(weight[AT(WEIGHT)]);
            if (layout->has_bias) y += to_value(bias[AT(BIAS)]);
#endif
            dst[AT(DST)] = stored(y);
        }
#else
        dst[first.of[DST]] = stored(scale);
#endif
    }
}
