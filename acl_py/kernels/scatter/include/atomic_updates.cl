// How a GPU's work-items send updates to their targets by atomics.

#define SEVERAL 4  // as many as `find_targets` takes
#include "atomic_merge.cl"
#include "index_loads.cl"

// Updates for the hot slot are not sent. Instead `picked` says of each index whether it picks that.
typedef struct { idx target; global uchar *picked; } HotSlot;
#define NO_HOT_SLOT ((HotSlot){STRAY, 0})

INLINE idx unless_hot(HotSlot hot, idx target, idx index, bool marks)
{
    if (hot.target == STRAY) return target;
    if (marks) hot.picked[index] = target == hot.target;
    return target == hot.target ? STRAY : target;
}

// Takes SEVERAL elements of updates to their targets and partial results. With `in_table`, a
// target is a place in a dense table of blocks, not in dst.
INLINE void fetch(global const bits *updates, global const void *indices, const Walk *batch,
                  const Indexing *how, idx start, const Walk *block, const Divisor *width,
                  idx first, idx elements, bool in_table, HotSlot hot, idx target[SEVERAL],
                  bits partial[SEVERAL])
{
    idx at[SEVERAL], within[SEVERAL], index[SEVERAL];
    if (width->value == 1) {
        find_updates(batch, first, elements, at);
        FOR_SEVERAL(n) partial[n] = updates[at[n]];
        find_several(indices, batch, how, start, first, elements, target);
        FOR_SEVERAL(n) target[n] = unless_hot(hot, target[n], NTH(n), NTH(n) < elements);
    } else {
        FOR_SEVERAL(n) {
            index[n] = min(NTH(n), elements - 1);
            const idx element = split(&index[n], width);
            const Offsets inside = locate(block, element), outside = locate(batch, index[n]);
            within[n] = in_table ? element : inside.of[DST];
            at[n] = outside.of[INDICES];
            partial[n] = updates[inside.of[UPDATES] + outside.of[UPDATES]];
        }
        find_targets(indices, at, how, start, target);
        FOR_SEVERAL(n) {
            target[n] = unless_hot(hot, target[n], index[n], NTH(n) == index[n] * width->value);
            const idx place = target[n] * (in_table ? width->value : 1) + within[n];
            target[n] = NTH(n) >= elements || target[n] == STRAY ? STRAY : place;
        }
    }
    FOR_SEVERAL(n) partial[n] = combine(IDENTITY, partial[n]);
}

// A work-item keeps back an integer sum for as long as its target stays the same, so that equal
// indices do not queue at one address.
#define BEGIN_SENDING idx held_target = STRAY; bits held = IDENTITY
#define END_SENDING(space, into) if (held_target != STRAY) MERGE(space, into + held_target, held)
#define SEND_SEVERAL(space, into) \
    bits old[SEVERAL]; \
    FOR_SEVERAL(n) old[n] = EXTREME && target[n] != STRAY ? PEEK(into + target[n]) : 0; \
    FOR_SEVERAL(n) { \
        if (target[n] == STRAY || !changes(old[n], partial[n])) continue; \
        if (EXTREME || FLOAT_SUM) { \
            MERGE(space, into + target[n], partial[n]); \
        } else if (target[n] == held_target) { \
            held = merge(held, partial[n]); \
        } else { \
            END_SENDING(space, into); \
            held_target = target[n], held = partial[n]; \
        } \
    }

#define SEND_ELEMENTS(space, into, in_table, hot) \
    BEGIN_SENDING; \
    FOR_EACH_FIRST(elements) { \
        idx target[SEVERAL]; \
        bits partial[SEVERAL]; \
        fetch(updates, indices, &batch, &how, start, &block, &width, first, elements, in_table, \
              hot, target, partial); \
        SEND_SEVERAL(space, into) \
    } \
    END_SENDING(space, into)

#define SENDING global const bits *updates, global const void *indices, global bits *dst, \
    Walk batch, Indexing how, idx start, Walk block, Divisor width, idx elements

#if FLOAT_SUM && SIZE == 4
// For evenly spaced blocks that are each one row of aligned packs. `width` counts packs.
INLINE void send_packs(global const bits *updates, global const void *indices, global bits *dst,
                       const Walk *batch, const Indexing *how, idx start, const Divisor *width,
                       idx packs, HotSlot hot)
{
    FOR_EACH_FIRST(packs) {
        idx index[SEVERAL], within[SEVERAL], at[SEVERAL], target[SEVERAL];
        FOR_SEVERAL(n) {
            index[n] = min(NTH(n), packs - 1);
            within[n] = split(&index[n], width) * LANES;
            at[n] = batch->start[INDICES] + index[n] * batch->outer_stride[INDICES];
        }
        find_targets(indices, at, how, start, target);
        uint4 partial[SEVERAL];
        FOR_SEVERAL(n) {
            target[n] = unless_hot(hot, target[n], index[n], NTH(n) == index[n] * width->value);
            if (NTH(n) >= packs) target[n] = STRAY;
            const idx from = batch->start[UPDATES] + index[n] * batch->outer_stride[UPDATES];
            if (target[n] != STRAY)
                partial[n] = *(global const uint4 *)(updates + from + within[n]);
        }
        FOR_SEVERAL(n) if (target[n] != STRAY)
            add_floats(dst + target[n] + within[n], partial[n] ^ (REDUCTION == SUB ? SIGN_BIT : 0));
    }
}
#endif
