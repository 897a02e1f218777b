// A batch of matrix products, whose lhs may be the windows of a convolution over AXES spatial axes.
// This says where each term is and how a result is stored. geometry.py packs the struct.

#define OPERANDS (QUANTIZED ? 7 : 4)
#include "epilogue.cl"
#include "saturation.cl"
#if LINKS
#include "links.cl"
#endif

enum { DST, LHS, RHS, BIAS, LHS_ZERO, RHS_ZERO, SCALE, DST_ZERO };

#if WIDE
typedef long signed_idx;
#else
typedef int signed_idx;
#endif

// A block's sum is a `number`, and the sum of blocks a `Total`. Quantised terms may be multiplied
// as floats: DOT_BLOCK products of at most 255 * 255 stay below 2^24, so none is rounded.
#if QUANTIZED
typedef uchar Stored;
typedef uint Total;
typedef uint Addend;
#define to_total(sum) ((Total)(int)(sum))
#else
typedef bits Stored;
typedef number Total;
typedef bits Addend;
#define to_total(sum) (sum)
#endif
#if REQUANTIZED
typedef uchar Result;
#else
typedef bits Result;
#endif

// Tap t of place p is at `first + p * stride + t * dilation`, which is padding unless below `size`.
typedef struct {
    Divisor places, taps;
    idx size, first, stride, dilation;
    idx dst, lhs, rhs;  // each operand's stride
} SpatialAxis;

typedef struct {
#if AXES
    idx start[OPERANDS], group_stride[OPERANDS];
    Divisor channels;
    SpatialAxis axis[AXES];  // innermost first
#else
    Walk batch;
#endif
    idx count, height, width, depth;      // `count` products of (height, depth) by (depth, width)
    idx pitch[OPERANDS], step[OPERANDS];  // strides between rows or images, and along a row
    idx given, is_signed;                 // a bit for each operand
    idx dst_zero;                         // its offset
} Product;

// With LINKS, a result is input OWN of that chain. These say where its OTHERS lie.
typedef struct { struct { idx like_dst, later; } of[2]; } ChainInputs;

// dst may be the bias, so neither is `restrict`.
#define COMMON_PARAMETERS Product product, Epilogue epilogue, global Result *dst, \
    global const Stored *restrict lhs, global const Stored *restrict rhs, global const Addend *bias
#define COMMON_ARGUMENTS &product, &epilogue, dst, lhs, rhs, bias
#if QUANTIZED
#define PRODUCT COMMON_PARAMETERS, global const uchar *lhs_zero, global const uchar *rhs_zero, \
    global const float *scale, global const uchar *dst_zero
#define ARGUMENTS {COMMON_ARGUMENTS, lhs_zero, rhs_zero, scale, dst_zero}
#elif LINKS
#define PRODUCT COMMON_PARAMETERS, Parameters links, ChainInputs places, global const bits *first_input, \
    global const bits *second_input
#define ARGUMENTS {COMMON_ARGUMENTS, &links, &places, {first_input, second_input}}
#else
#define PRODUCT COMMON_PARAMETERS
#define ARGUMENTS {COMMON_ARGUMENTS}
#endif

typedef struct {
    const Product *product;
    const Epilogue *epilogue;
    global Result *dst;
    global const Stored *lhs, *rhs;
    global const Addend *bias;
#if LINKS
    const Parameters *links;
    const ChainInputs *places;
    global const bits *inputs[2];
#endif
    global const uchar *lhs_zero, *rhs_zero;
    global const float *scale;
    global const uchar *dst_zero;
} Arguments;

#define EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define IS_GIVEN(operand) (a->product->given >> (operand) & 1)
#define LESSER(x, y) ((x) < (y) ? (x) : (y))

// Flipping the top bit of signed bytes and of their zero point keeps their difference.
#define FLIP(a, operand) (((a)->product->is_signed >> (operand) & 1) << 7)
#if QUANTIZED
#define ZERO_POINT(operand, zeros, at) \
    (int)((IS_GIVEN(operand) ? a->zeros[at] : 0) ^ FLIP(a, operand))
#define VALUE(operand, x, zero) (float)((int)((x) ^ FLIP(a, operand)) - (zero))
#else
#define ZERO_POINT(operand, zeros, at) 0
#define VALUE(operand, x, zero) to_number(x)
#endif

// The offsets of each operand's first element in one of the products.
INLINE Offsets matrix_at(const Product *p, idx matrix)
{
#if AXES
    Offsets at;
    EACH(o, OPERANDS) at.of[o] = p->start[o] + matrix * p->group_stride[o];
    return at;
#else
    return locate(&p->batch, matrix);
#endif
}

// A row of lhs, a column of rhs, and a term of their dot product. Offsets and places of a row and
// a term add up to those of an element.
typedef struct { idx lhs, dst, place[AXES + 1]; int zero; } Row;
typedef struct { idx rhs; int zero; } Column;
typedef struct { idx lhs, rhs, channel, place[AXES + 1]; } Term;

INLINE Row row_at(const Arguments *a, const Offsets *at, idx m)
{
    const Product *p = a->product;
    Row row = {at->of[LHS], at->of[DST]};
    row.zero = ZERO_POINT(LHS_ZERO, lhs_zero, at->of[LHS_ZERO] + m * p->pitch[LHS_ZERO]);
#if AXES
    EACH(i, AXES) {
        const SpatialAxis *axis = &p->axis[i];
        const idx place = split(&m, &axis->places);
        row.place[i] = axis->first + place * axis->stride;
        row.lhs += row.place[i] * axis->lhs;
        row.dst += place * axis->dst;
    }
#endif
    row.lhs += m * p->pitch[LHS];
    row.dst += m * p->pitch[DST];
    return row;
}

INLINE Column column_at(const Arguments *a, const Offsets *at, idx n)
{
    const Product *p = a->product;
    Column column = {at->of[RHS] + n * p->step[RHS]};
    column.zero = ZERO_POINT(RHS_ZERO, rhs_zero, at->of[RHS_ZERO] + n * p->step[RHS_ZERO]);
    return column;
}

INLINE Term term_at(const Product *p, idx k)
{
    Term term = {0, 0, k};
#if AXES
    term.channel = split(&k, &p->channels);
    EACH(i, AXES) {
        const SpatialAxis *axis = &p->axis[i];
        const idx tap = i + 1 < AXES ? split(&k, &axis->taps) : k;
        term.place[i] = tap * axis->dilation;
        term.lhs += term.place[i] * axis->lhs;
        term.rhs += tap * axis->rhs;
    }
#endif
    term.lhs += term.channel * p->step[LHS];
    term.rhs += term.channel * p->pitch[RHS];
    return term;
}

// Whether the element is not padding, along the axes from `first` outwards.
INLINE bool is_inside(const Product *p, const Row *row, const Term *term, int first)
{
    bool inside = true;
#if AXES
    EACH(i, AXES) inside &= i < first || row->place[i] + term->place[i] < p->axis[i].size;
#endif
    return inside;
}

// Each of these is +0 unless it is `wanted`.
INLINE number lhs_at(const Arguments *a, const Row *row, const Term *term, bool wanted)
{
    wanted &= is_inside(a->product, row, term, 0);
    return wanted ? VALUE(LHS, a->lhs[row->lhs + term->lhs], row->zero) : 0;
}

INLINE number rhs_at(const Arguments *a, const Column *column, const Term *term, bool wanted)
{
    return wanted ? VALUE(RHS, a->rhs[column->rhs + term->rhs], column->zero) : 0;
}

// The offsets that go with result (m, n), whose row begins at `row_dst`.
INLINE Offsets result_at(const Product *p, const Offsets *at, idx row_dst, idx m, idx n)
{
    Offsets result;
    EACH(o, OPERANDS) result.of[o] = at->of[o] + (AXES ? 0 : m * p->pitch[o]) + n * p->step[o];
    result.of[DST] = row_dst + n * p->step[DST];
    return result;
}

// What is stored for a dot product, given the offsets of its bias and of its scale, or else of dst.
INLINE Result to_result(const Arguments *a, Total total, long bias, long scale)
{
#if LINKS
    bits x[3] = {0};
    x[OWN] = to_bits(IS_GIVEN(BIAS) ? total + to_number(a->bias[bias]) : total);
    EACH(i, OTHERS) {
        const idx at = (a->places->of[i].like_dst ? scale : bias) + a->places->of[i].later;
        x[i + (i >= OWN)] = a->inputs[i][at];
    }
    return apply(x[0], x[1], x[2], *a->links);
#elif !QUANTIZED
    return finish(IS_GIVEN(BIAS) ? total + to_number(a->bias[bias]) : total, a->epilogue);
#else
    total += IS_GIVEN(BIAS) ? a->bias[bias] : 0;
#if REQUANTIZED
    const int zero = ZERO_POINT(DST_ZERO, dst_zero, a->product->dst_zero);
    return round_saturated((float)(int)total * a->scale[scale], zero, 0, 255) ^ FLIP(a, DST_ZERO);
#else
    return total;
#endif
#endif
}

#define SCALE_OF(offsets) (offsets).of[QUANTIZED ? SCALE : DST]

INLINE void store(const Arguments *a, const Offsets at, Total total)
{
    a->dst[at.of[DST]] = to_result(a, total, at.of[BIAS], SCALE_OF(at));
}
