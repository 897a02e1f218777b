// The mode is an argument and not a macro, since only the elements at the borders ask for it.

#include "affinity.cl"
#include "element.cl"

#define OUTER_AXES 7
#define OUTSIDE ((idx)-1)

enum { CONSTANT, EDGE, REFLECT, SYMMETRIC, WRAP };

// Of an axis's `size` elements in dst, `length` come straight from src, after `before` others. If
// inner axes were joined to it, their `unit` elements keep their order in a reflection.
typedef struct { Divisor size; idx before, length, unit, dst_stride, src_stride; } PaddedAxis;

typedef struct {
    idx mode, has_value, dst_start, src_start, value_at, outer_axes;
    PaddedAxis row, outer[OUTER_AXES];  // innermost first
} Padding;

#define PADDING global bits *restrict dst, global const bits *restrict src, \
    global const bits *restrict value, Padding how

// The element that lies `gap` beyond an end of an axis repeats the one that lies so far within it.
INLINE idx fold(idx gap, idx length, idx mode)
{
    if (mode == EDGE || length == 1) return 0;
    const idx skips_end = mode == REFLECT;
    const idx period = mode == WRAP ? length : 2 * (length - skips_end);
    idx phase = gap + skips_end;
    if (phase >= period) phase %= period;
    if (mode == WRAP) return length - 1 - phase;
    return phase < length ? phase : period - phase - !skips_end;
}

// The position in src that position i of dst repeats, or OUTSIDE.
INLINE idx source_of(idx i, const PaddedAxis *axis, idx mode)
{
    if (i - axis->before < axis->length) return i - axis->before;
    if (mode == CONSTANT) return OUTSIDE;
    const bool is_before = i < axis->before;
    idx gap = is_before ? axis->before - 1 - i : i - axis->before - axis->length;
    idx length = axis->length, within = 0;
    if (axis->unit > 1)
        within = axis->unit - 1 - gap % axis->unit, gap /= axis->unit, length /= axis->unit;
    const idx depth = fold(gap, length, mode) * axis->unit + within;
    return is_before ? depth : axis->length - 1 - depth;
}

typedef struct { idx to, from; bool is_constant; } Row;

INLINE Row find_row(const Padding *how, idx number)
{
    Row row = {how->dst_start, how->src_start, false};
    FOR_UP_TO(a, how->outer_axes, OUTER_AXES) {
        const idx i = split(&number, &how->outer[a].size);
        const idx source = source_of(i, &how->outer[a], how->mode);
        row.to += i * how->outer[a].dst_stride, row.from += source * how->outer[a].src_stride;
        row.is_constant |= source == OUTSIDE;
    }
    return row;
}

INLINE bits element_at(global const bits *src, bits fill, const Padding *how, Row row, idx i)
{
    const idx source = row.is_constant ? OUTSIDE : source_of(i, &how->row, how->mode);
    return source == OUTSIDE ? fill : src[(idx)(row.from + source * how->row.src_stride)];
}

// Packs begin where dst is aligned, if `slack` is LANES - 1, and so may stick out of their row.
kernel void general(PADDING, Divisor across, idx slack, idx count)
{
    const bits fill = how.has_value ? value[how.value_at] : 0;
    const idx size = how.row.size.value, step = how.row.src_stride;
    FOR_EACH(item, count) {
        idx number = item, first = split(&number, &across) * LANES;
        const Row row = find_row(&how, number);
        first -= row.to & slack;
        const idx inner = first - how.row.before, at = row.from + inner * step;
        Pack pack;
        if (row.is_constant || inner >= how.row.length || how.row.length - inner < LANES) {
            UNROLL for (int l = 0; l < LANES; l++)
                pack.lane[l] = first + l < size ? element_at(src, fill, &how, row, first + l) : 0;
        } else if (step == 1 && (size_t)(src + at) % 16 == 0) {
            pack.whole = *(global const uint4 *)(src + at);
        } else {
            UNROLL for (int l = 0; l < LANES; l++) pack.lane[l] = src[(idx)(at + l * step)];
        }
        const idx to = row.to + first * how.row.dst_stride;
        const bool is_whole = first < size && size - first >= LANES && how.row.dst_stride == 1;
        if (is_whole && (size_t)(dst + to) % 16 == 0) *(global uint4 *)(dst + to) = pack.whole;
        else UNROLL for (int l = 0; l < LANES; l++)
            if (first + l < size) dst[(idx)(to + l * how.row.dst_stride)] = pack.lane[l];
    }
}

INLINE idx clamped(idx x, idx low, idx high) { return x < low ? low : x > high ? high : x; }

#define LONG_RUN 16  // a shorter one is over before a vectorised loop has begun
#define SCALAR _Pragma("clang loop unroll(disable) vectorize(disable)")

// Copies `count` elements of a row, from position `source` of src to position `first` of dst.
INLINE void copy_run(global bits *restrict dst, global const bits *restrict src,
                     const PaddedAxis *axis, Row row, idx first, idx source, idx count)
{
    const idx to = row.to + first * axis->dst_stride, from = row.from + source * axis->src_stride;
    if (axis->dst_stride == 1 && axis->src_stride == 1 && count >= LONG_RUN)
        for (size_t i = 0; i < count; i++) (dst + to)[i] = (src + from)[i];
    else SCALAR for (idx i = 0; i < count; i++)
        dst[(idx)(to + i * axis->dst_stride)] = src[(idx)(from + i * axis->src_stride)];
}

// Writes the elements of a row from `first` up to `end`, none of which comes straight from src.
INLINE void write_border(global bits *restrict dst, global const bits *restrict src, bits fill,
                         const Padding *how, Row row, idx first, idx end)
{
    const idx step = how->row.dst_stride, unit = how->row.unit;
    if (how->mode == CONSTANT && step == 1 && end - first >= LONG_RUN) {
        for (size_t i = first; i < end; i++) (dst + row.to)[i] = fill;
    } else if (how->mode == CONSTANT) {
        SCALAR for (idx i = first; i < end; i++) dst[(idx)(row.to + i * step)] = fill;
    } else {
        SCALAR for (idx i = first, run; i < end; i += run) {
            run = unit == 1 ? 1 : clamped(unit - i % unit, 0, end - i);
            copy_run(dst, src, &how->row, row, i, source_of(i, &how->row, how->mode), run);
        }
    }
}

kernel void rows(PADDING, idx count, AFFINITY)
{
    TAKE_TASK(task);
    const bits fill = how.has_value ? value[how.value_at] : 0;
    const idx size = how.row.size.value;
    const idx2 mine = share(count, task, get_global_size(0));
    idx number = mine.x, first = split(&number, &how.row.size);
    for (idx left = mine.y - mine.x; left; number++, first = 0) {
        const Row row = find_row(&how, number);
        const idx end = first + clamped(left, 0, size - first);
        const idx low = row.is_constant ? end : clamped(how.row.before, first, end);
        const idx high = clamped(how.row.before + how.row.length, low, end);
        write_border(dst, src, fill, &how, row, first, low);
        copy_run(dst, src, &how.row, row, low, low - how.row.before, high - low);
        write_border(dst, src, fill, &how, row, high, end);
        left -= end - first;
    }
}
