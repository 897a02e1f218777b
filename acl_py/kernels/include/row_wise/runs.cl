// For CPUs: moves consecutive steps of a walk to and from a task's own dense buffer of values.

#include "affinity.cl"
#include "stages.cl"

typedef global value *restrict Values;

#define EACH(k, count) for (long k = 0; k < (long)(count); k++)
#define EACH_RUN(walk) for (idx done = 0, run; \
    done < count && (run = lesser(count - done, run_from(walk, first + done))); done += run)

// Buffers are padded to whole vectors, so that a loop over one needs no scalar tail.
#define PADDED(count) (((long)(count) + 15) & ~15l)
#define EACH_PADDED(k, count) \
    _Pragma("clang loop vectorize_width(16) interleave_count(1) unroll(disable)") \
    EACH(k, PADDED(count))

INLINE long signed_step(const Walk *walk, int o)
{
    return WIDE ? (long)step_of(walk, o) : (int)step_of(walk, o);
}

INLINE void load_run(Values to, global const bits *restrict from, long step, idx count)
{
    EACH(k, count) to[k] = to_value(from[k * step]);
}

INLINE void load(Values to, global const bits *src, Offsets start, const Walk *walk, idx first,
                 idx count)
{
    const long step = signed_step(walk, SRC);
    EACH_RUN(walk) {
        global const bits *from = src + (idx)(start.of[SRC] + locate(walk, first + done).of[SRC]);
        if (step == 1) load_run(to + done, from, 1, run);
        else load_run(to + done, from, step, run);
    }
}

#if MAPS
// A weight or a bias along a run. With a step of 0 it is `fixed`.
typedef struct { global const bits *at; long step; value fixed; } Factor;

INLINE Factor factor(global const bits *at, long step, bool present, value otherwise)
{
    const Factor made = {at, step, present ? to_value(*at) : otherwise};
    return made;
}

// Each `step` is a constant wherever that lets the loop be vectorised.
INLINE void store_run(global bits *restrict to, long step, Values y, Values scales, value scale,
                      Factor w, long w_step, Factor b, long b_step, idx count)
{
    EACH(k, count) {
        value x = scaled(y[k], scales ? scales[k] : scale);
        if (AFFINE) x *= w_step ? to_value(w.at[k * w_step]) : w.fixed;
        if (AFFINE) x += b_step ? to_value(b.at[k * b_step]) : b.fixed;
        to[k * step] = stored(x);
    }
}

// Each of `y` has its own of `own`, or `scale` if that is null.
INLINE void store(CONTEXT, Values y, Values own, value scale, Offsets start, const Walk *walk,
                  idx first, idx count)
{
    const long step = signed_step(walk, DST);
    EACH_RUN(walk) {
        const Offsets at = locate(walk, first + done);
#define ADDRESS(buffer, o) buffer + (idx)(start.of[o] + at.of[o])
#if AFFINE
        // What stands for an absent one changes no bit.
        const Factor w = factor(ADDRESS(weight, WEIGHT), signed_step(walk, WEIGHT),
                                layout->has_weight, neutral(BY_PRODUCT));
        const Factor b = factor(ADDRESS(bias, BIAS), signed_step(walk, BIAS),
                                layout->has_bias, neutral(BY_SUM));
#else
        const Factor w = {0}, b = {0};
#endif
#define STORE(step, w_step, b_step) store_run(ADDRESS(dst, DST), step, y + done, \
    own ? own + done : 0, scale, w, w_step, b, b_step, run)
        if (step == 1 && !w.step && !b.step) STORE(1, 0, 0);
        else if (step == 1 && w.step == 1 && !b.step) STORE(1, 1, 0);
        else if (step == 1 && w.step == 1 && b.step == 1) STORE(1, 1, 1);
        else STORE(step, w.step, b.step);
    }
}
#endif

// Each row has `count` of `below`, which are the totals of its segments.
kernel void merge(ROW_WISE, global const value *below, idx count)
{
    const Layout *layout = &described;
    FOR_EACH(row, layout->count) {
        Tree tree;
        tree.leaves = 0;
        for (idx i = 0; i < count; i++) add_leaf(BY(stage), &tree, below[row * count + i]);
        store_total(IN_CONTEXT, row, 0, total_of_tree(BY(stage), &tree));
    }
}
