// What the variants of a row-wise operator share. A row goes through up to three stages:
//
//   CENTRE, if CENTRED:  centre = centre_of(the tree of x, by CENTRE_BY),
//                        and y = shifted(x, centre)
//   TOTAL:               scale = scale_of(the tree of term(y), by TOTAL_BY)
//   WRITE:               stored(scaled(y, scale) * weight + bias) for each element if
//                        MAPS, and otherwise stored(scale) for the row
//
// The operator defines those functions. One that MAPS reads and stores floats; any other also
// defines `to_value`, which reads x, and `stored` with its type `result`. With GIVEN, operands hold
// each row's centre and total. common/row_wise/geometry.py packs the struct.

#include "arithmetic.cl"
#include "prefetch.cl"
#include "tree.cl"

enum { SRC, DST, WEIGHT, BIAS };
#define AFFINE (OPERANDS == 4)

// A launch takes WHOLE rows through all stages, or else segments of rows through one.
enum { WHOLE, CENTRE, TOTAL, WRITE };
#define HAS(s) ((s) == WRITE || (!GIVEN && ((s) == TOTAL || CENTRED)))
#define RUNS(s) (HAS(s) && (GIVEN || stage == WHOLE || stage == (s)))
#define BY(s) (CENTRED && (s) == CENTRE ? CENTRE_BY : TOTAL_BY)

typedef struct {
    Walk rows, along;  // to the first element of each row, and from there to the others
    idx count, length;
    idx has_weight, has_bias;
    struct { idx start, step; } centres, scales;  // with GIVEN, where those operands lie
} Layout;

#if GIVEN
typedef bits statistic;
#define GIVEN_AT(name, row) to_value(name[layout->name.start + (idx)(row) * layout->name.step])
#define CENTRE_AT(row) GIVEN_AT(centres, row)
#define SCALE_AT(row) scale_of(GIVEN_AT(scales, row), 1, epsilon)
#else
typedef value statistic;
#define CENTRE_AT(row) (CENTRED ? centres[row] : 0)
#define SCALE_AT(row) scales[row]
#endif

// dst may be src, so neither is `restrict`. `partials` gets the totals of each row's segments.
#define BUFFERS global result *dst, global const bits *src, global const bits *restrict weight, \
    global const bits *restrict bias, global statistic *centres, global statistic *scales, \
    global value *partials
#define ROW_WISE BUFFERS, Layout described, value epsilon, idx stage, idx segments
#define CONTEXT BUFFERS, const Layout *layout, value epsilon, idx stage, idx segments
#define IN_CONTEXT \
    dst, src, weight, bias, centres, scales, partials, layout, epsilon, stage, segments

#if MAPS
typedef bits result;
INLINE value to_value(bits x) { return to_number(x); }
INLINE result stored(value x) { return one_nan(to_bits(x)); }
#else
INLINE value term(value y) { return y; }
#endif
#if !CENTRED
INLINE value centre_of(value total, idx length) { return 0; }
INLINE value shifted(value x, value centre) { return x; }
#endif

INLINE idx lesser(idx a, idx b) { return a < b ? a : b; }

// An operand's stride along the innermost axis of a walk.
INLINE idx step_of(const Walk *walk, int o)
{
    return walk->inner_axes ? walk->inner[0].stride[o] : walk->outer_stride[o];
}

// How many steps from i on are that far apart, if the walk does not end first.
INLINE idx run_from(const Walk *walk, idx i)
{
    return walk->inner_axes ? walk->inner[0].size.value - split(&i, &walk->inner[0].size) : ~(idx)0;
}

// Stores the total of a segment, or what comes of it if the segment is all of its row.
INLINE void store_total(CONTEXT, idx row, idx segment, value total)
{
#if !GIVEN
    if (segments > 1) partials[row * segments + segment] = total;
    else if (!MAPS) dst[locate(&layout->rows, row).of[DST]] =
        stored(scale_of(total, layout->length, epsilon));
    else if (stage == CENTRE) centres[row] = centre_of(total, layout->length);
    else scales[row] = scale_of(total, layout->length, epsilon);
#endif
}
