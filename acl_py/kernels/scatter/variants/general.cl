// What runs any scatter on any device.

#include "../include/reduce.cl"
#include "indices.cl"

#if REDUCTION != MEAN
// Each work-item takes one element of the block through all the indices, in order.
kernel void general(global const bits *updates, global const void *indices, global bits *dst,
                    Walk batch, idx count, Indexing how, idx dst_start, Walk block, idx width)
{
    FOR_EACH(element, width) {
        const Offsets within = locate(&block, element);
        for (idx i = 0; i < count; i++) {
            const Offsets at = locate(&batch, i);
            const idx target =
                find_target(indices, at.of[INDICES], &how, dst_start, how.dtype, how.components);
            if (target == STRAY) continue;
            global bits *place = dst + (target + within.of[DST]);
            *place = combine(*place, updates[at.of[UPDATES] + within.of[UPDATES]]);
        }
    }
}

#else
// A mean needs all of a slot's updates together. So one work-item makes a (slot, offset in
// updates) pair for each index, and sorts them stably by slot. The keys have a value to spare, so
// that strays come last.
kernel void sort_alone(global const void *indices, Walk batch, idx count, Indexing how,
                       global idx2 *pairs, global idx2 *spare, global idx *next, idx passes,
                       idx digit_bits)
{
    for (idx i = 0; i < count; i++) {
        const Offsets at = locate(&batch, i);
        const idx slot = find_target(indices, at.of[INDICES], &how, 0, how.dtype, how.components);
        pairs[i] = (idx2)(slot, at.of[UPDATES]);
    }
    const idx mask = ((idx)1 << digit_bits) - 1;
    for (idx pass = 0; pass < passes; pass++) {
        global idx2 *from = pass % 2 ? spare : pairs, *to = pass % 2 ? pairs : spare;
        const idx shift = pass * digit_bits;
        for (idx digit = 0; digit <= mask + 1; digit++) next[digit] = 0;
        for (idx i = 0; i < count; i++) next[(from[i].x >> shift & mask) + 1]++;
        for (idx digit = 0; digit < mask; digit++) next[digit + 1] += next[digit];
        for (idx i = 0; i < count; i++) to[next[from[i].x >> shift & mask]++] = from[i];
    }
}

#define STRIP (GPU ? 32 : 128)

#if KIND == FLOAT && !GPU
// A dense strip's means in loops that vectorise, unless a sum is not finite. Says whether it did.
INLINE bool average_finite(global bits *restrict to, global const bits *restrict updates,
                           global const idx2 *pairs, idx most, idx offset, long width)
{
    number sum[STRIP];
    idx terms = 0;
    for (long j = 0; j < width; j++) sum[j] = to_number(INCLUDE_SELF ? to[j] : 0);
    for (; terms < most && pairs[terms].x == pairs[0].x; terms++) {
        global const bits *from = updates + (idx)(pairs[terms].y + offset);
        for (long j = 0; j < width; j++) sum[j] += to_number(from[j]);
    }
    uint overflows = 0;
    for (long j = 0; j < width; j++) overflows |= !(absolute(sum[j]) < INFINITY);
    for (long j = 0; j < width && !overflows; j++)
        to[j] = to_bits(exact_divide(sum[j], terms + INCLUDE_SELF));
    return !overflows;
}
#endif

// Each work-item at the first pair of a run takes a strip of one of the block's rows through it.
kernel void average(global const bits *updates, global bits *dst, global const idx2 *pairs,
                    idx count, Walk places, Walk rows, idx length, idx dst_step, idx updates_step,
                    Divisor per_block, Divisor per_row)
{
    FOR_EACH(item, count * per_block.value) {
        idx i = item, row = split(&i, &per_block);
        const idx slot = pairs[i].x;
        if (slot == STRAY || (i && pairs[i - 1].x == slot)) continue;
        const idx first = split(&row, &per_row) * STRIP, width = min((idx)STRIP, length - first);
        const Offsets within = locate(&rows, row);
        const idx to = locate(&places, slot).of[DST] + within.of[DST] + first * dst_step;
#if KIND == FLOAT && !GPU
        const idx offset = within.of[UPDATES] + first;
        if (dst_step == 1 && updates_step == 1 &&
            average_finite(dst + to, updates, pairs + i, count - i, offset, width))
            continue;
#endif
        Tally tally[STRIP];
        for (idx j = 0; j < width; j++) tally[j] = begin_tally(dst[to + j * dst_step]);
        for (; i < count && pairs[i].x == slot; i++) {
            const idx from = pairs[i].y + within.of[UPDATES] + first * updates_step;
            for (idx j = 0; j < width; j++)
                tally[j] = add_to_tally(tally[j], updates[from + j * updates_step]);
        }
        for (idx j = 0; j < width; j++) dst[to + j * dst_step] = end_tally(tally[j]);
    }
}
#endif
