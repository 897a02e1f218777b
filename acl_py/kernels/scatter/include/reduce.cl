// The reduction, given as REDUCTION, on the elements of element.cl.

#define UPDATE 1
#define ADD 2
#define SUB 3
#define MUL 4
#define MIN 5
#define MAX 6
#define MEAN 7

#define ARITHMETIC (REDUCTION == ADD || REDUCTION == SUB || REDUCTION == MUL)

#include "element.cl"
#if ARITHMETIC || REDUCTION == MEAN
#include "arithmetic.cl"
#endif

// Which operand each walk's two offsets are for.
#define INDICES 0
#define DST 0
#define UPDATES 1

// A `Tally` takes an element of dst through all of its updates, in order. A mean has no other form.
#if REDUCTION == MEAN
#include "mean.cl"
#else

// One update, except that a NaN which arithmetic gives may have any bits. Min and max leave a NaN
// that dst holds as it is, so that IDENTITY changes no element.
INLINE bits reduce(bits old, bits update)
{
#if REDUCTION == UPDATE
    return update;
#elif REDUCTION == ADD
    return to_bits(to_number(old) + to_number(update));
#elif REDUCTION == SUB
    return to_bits(to_number(old) - to_number(update));
#elif REDUCTION == MUL
    return to_bits(to_number(old) * to_number(update));
#else
    const bool better =
        REDUCTION == MIN ? ordered(update) < ordered(old) : ordered(update) > ordered(old);
    return !is_nan(old) & (better | is_nan(update)) ? one_nan(update) : old;
#endif
}

typedef bits Tally;
INLINE Tally begin_tally(bits old) { return old; }
INLINE Tally add_to_tally(Tally tally, bits update) { return reduce(tally, update); }
INLINE bits end_tally(Tally tally) { return ARITHMETIC ? one_nan(tally) : tally; }

// What dst holds after one update.
INLINE bits combine(bits old, bits update) { return end_tally(reduce(old, update)); }

// `combine`, for a CPU's scalar loops. The volatile store keeps the test for NaN a branch, which the
// next update of the element need not wait for, as it would for a selection.
INLINE void combine_into(global bits *place, bits update)
{
    const bits result = reduce(*place, update);
#if ARITHMETIC && KIND == FLOAT && SIZE > 2
    const bool meets_nan = to_number(result) != to_number(result);
#else
    const bool meets_nan = is_nan(ARITHMETIC ? result : update);
#endif
    if (LIKELY(!meets_nan)) *place = result;
    else *(volatile global bits *)place = end_tally(result);
}

// Where order does not matter, updates can be combined apart from dst. Such a partial result
// starts from IDENTITY, and `merge` applies it.
#if REDUCTION == MIN
#define IDENTITY ((bits)(KIND == FLOAT ? INFINITY_BITS : KIND == SIGNED ? ~SIGN_BIT : ALL_BITS))
#elif REDUCTION == MAX
#define IDENTITY ((bits)(KIND == FLOAT ? INFINITY_BITS | SIGN_BIT : KIND == SIGNED ? SIGN_BIT : 0))
#elif REDUCTION == MUL
#define IDENTITY ((bits)1)
#else
#define IDENTITY ((bits)(KIND == FLOAT ? SIGN_BIT : 0))
#endif

INLINE bits merge(bits old, bits partial)
{
#if REDUCTION == SUB
    return one_nan(to_bits(to_number(old) + to_number(partial)));
#else
    return combine(old, partial);
#endif
}
#endif

// Ranks turn min and max into an unsigned maximum: the best is highest, and NaN above all.
#define FLIP (REDUCTION == MIN ? ALL_BITS : 0)
INLINE bits to_rank(bits x) { return is_nan(x) ? ALL_BITS : ordered(x) ^ FLIP; }
INLINE bits from_rank(bits rank)
{
    const bits key = rank ^ FLIP;
    return key ^ (KIND == UNSIGNED ? 0 : KIND == FLOAT && !(key & SIGN_BIT) ? ALL_BITS : SIGN_BIT);
}
