// A float32 sum, in any order, of very many updates for one slot: the hot slot.
//
// Atomics would take them one after another. Partial sums would be quick, but no order of single
// additions need round as they do. This gives the very bits of one such order, without waiting for
// each addition.
//
// While a sum stays within a binade, between two powers of two, floats are evenly spaced. So a term
// moves it by a number of steps that depends only on the binade and, for a tie, on whether the sum
// is odd. The terms are cut into batches. `summarise` finds how far each would move an even and an
// odd sum in every binade. `compose` then applies any batch that keeps the sum within its binade as
// one integer increment of its bits, and adds one term by term only to get past an edge.

#include "../include/reduce.cl"
#include "indices.cl"

#define AHEAD 16    // terms that a work-item loads together
#define BINADES 24  // in any higher one, a batch's terms are all rounded away
#define FRACTION_BITS 23
#define FRACTION ((1u << FRACTION_BITS) - 1)

#define SUM_ARGUMENTS global const bits *updates, global const idx *hot, \
    global const uchar *picked, Walk batch, idx count, Walk block, Divisor width, idx batches, \
    idx length, global float *summaries

// Takes `number` terms from index `first` on, `step` apart. -0 stands for one that is not the
// hot slot's, since it changes no sum.
#define FETCH(term, number, first, step) { \
    uchar is_hot[number]; \
    idx at[number]; \
    UNROLL for (int n = 0; n < number; n++) at[n] = min((first) + n * (step), count - 1); \
    UNROLL for (int n = 0; n < number; n++) is_hot[n] = picked[at[n]]; \
    if (!batch.inner_axes) \
        UNROLL for (int n = 0; n < number; n++) \
            at[n] = batch.start[UPDATES] + at[n] * batch.outer_stride[UPDATES]; \
    else \
        UNROLL for (int n = 0; n < number; n++) at[n] = locate(&batch, at[n]).of[UPDATES]; \
    UNROLL for (int n = 0; n < number; n++) term[n] = as_float(updates[(idx)(at[n] + within)]); \
    UNROLL for (int n = 0; n < number; n++) \
        term[n] = !is_hot[n] | ((first) + n * (step) >= count) ? -0.0f \
            : REDUCTION == SUB ? -term[n] : term[n]; \
}

// A batch's summary for one element of the block: its sum from zero, the lowest and highest that
// this came to on the way, its least and greatest terms, and then the steps for each binade.
enum { TOTAL, LOWEST, HIGHEST, LEAST, GREATEST, STEPS };
#define SUMMARY(field) summaries[(size_t)(field) * batches * width.value + item]

// The exponent of the lowest binade that a batch stays within, from its middle.
INLINE uint first_binade(float lowest, float highest)
{
    return (as_uint(fmax(-lowest, highest) * 1.01f) >> FRACTION_BITS & 0xff) + 2;
}

INLINE uint middle_of(uint binade) { return binade << FRACTION_BITS | 1u << (FRACTION_BITS - 1); }

// Batch number b holds indices b, b + batches, b + 2 * batches and so on. It is tried on an even
// and an odd sum in the middle of each binade.
FOR_GPUS kernel void summarise(SUM_ARGUMENTS)
{
    if (*hot == STRAY) return;
    FOR_EACH(item, batches * width.value) {
        idx number = item;
        const idx within = locate(&block, split(&number, &width)).of[UPDATES];
        float term[AHEAD], total = -0.0f, lowest = 0, highest = 0, least = 0, greatest = 0;
        for (idx i = number; i < count; i += AHEAD * batches) {
            FETCH(term, AHEAD, i, batches)
            UNROLL for (int n = 0; n < AHEAD; n++) {
                total += term[n];
                lowest = fmin(lowest, total), highest = fmax(highest, total);
                least = fmin(least, term[n]), greatest = fmax(greatest, term[n]);
            }
        }
        SUMMARY(TOTAL) = total, SUMMARY(LOWEST) = lowest, SUMMARY(HIGHEST) = highest;
        SUMMARY(LEAST) = least, SUMMARY(GREATEST) = greatest;

        const uint first = first_binade(lowest, highest);
#define EACH_TRIAL UNROLL for (int trial = 0; trial < 2 * BINADES; trial++)
#define START (middle_of(first + trial / 2) + trial % 2)
        float sum[2 * BINADES];
        EACH_TRIAL sum[trial] = as_float(START);
        for (idx i = number; i < count; i += AHEAD * batches) {
            FETCH(term, AHEAD, i, batches)
            UNROLL for (int n = 0; n < AHEAD; n++) EACH_TRIAL sum[trial] += term[n];
        }
        EACH_TRIAL SUMMARY(STEPS + trial) = (int)(as_uint(sum[trial]) - START);
    }
}

// An increment fits a sum whose bits are among `span` from `from` on, and adds `even` or `odd`.
#define INCREMENT(from, span, even, odd) (uint4)(from, span, even, odd)
#define NO_INCREMENT INCREMENT(0, 0, 0, 0)

// How many steps a batch may take a sum in one direction. `reach` is the farthest that its own sum
// went, which each rounding may add a step to. A term of a quarter step moves no sum, even one at
// the edge of its binade.
INLINE float steps_needed(float reach, float largest_term, float step, idx length)
{
    return 4 * largest_term > step ? fmin(reach / step * 1.001f + length + 2, 1e9f) : 0;
}

INLINE uint4 find_increment(global const float *summaries, idx batches, Divisor width, idx length,
                            idx item, uint sum)
{
    const float total = SUMMARY(TOTAL), lowest = SUMMARY(LOWEST), highest = SUMMARY(HIGHEST);
    const float least = SUMMARY(LEAST), greatest = SUMMARY(GREATEST);
    const uint binade = sum >> FRACTION_BITS & 0xff, first = first_binade(lowest, highest);
    const bool finite = (as_uint(total) & ~SIGN_BIT) < INFINITY_BITS;
    if (binade == 0xff && (is_nan(sum) || finite || as_uint(total) == sum))
        return INCREMENT(sum, 1, 0, 0);
    if (binade == 0 && finite && least == greatest) {
        const uint change = as_uint(as_float(sum) + total) - sum;  // zeros can clear its sign
        return INCREMENT(sum, 1, change, change);
    }
    if (!finite || binade < first) return NO_INCREMENT;

    const float step = as_float(binade << FRACTION_BITS) * 0x1p-23f;
    const uint down = steps_needed(-lowest, -least, step, length);
    const uint up = steps_needed(highest, greatest, step, length);
    if (down + up > FRACTION) return NO_INCREMENT;
    const bool negative = sum & SIGN_BIT;
    int even = 0, odd = 0;
    if (binade - first < BINADES) {
        even = SUMMARY(STEPS + 2 * (binade - first));
        odd = SUMMARY(STEPS + 2 * (binade - first) + 1);
    }
    return INCREMENT((sum & ~FRACTION) + (negative ? up : down), FRACTION + 1 - down - up,
                     negative ? -even : even, negative ? -odd : odd);
}

// Applies each increment that fits to the sum, in order, and notes which did.
INLINE uint apply_increments(uint sum, local const uint4 *increments, local uint *taken)
{
    for (uint first = 0; first < GROUP; first += 32) {
        uint mask = 0;
        UNROLL for (uint n = 0; n < 32; n++) {
            const uint4 increment = increments[first + n];
            const uint after = sum + (sum & 1 ? increment.w : increment.z);
            const bool fits = sum - increment.x < increment.y;
            sum = fits ? after : sum, mask |= (uint)fits << n;
        }
        taken[first / 32] = mask;
    }
    return sum;
}

// A work-group takes one element of the block. In each round every work-item offers a batch, and
// the first work-item applies all the increments that fit. If that is no more than half, the sum is
// near an edge or zero, and it adds up the batch that moves it most. It favours one that leads away
// from zero, where binades are wider.
FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void compose(SUM_ARGUMENTS, global bits *dst)
{
    local uint4 increments[GROUP];
    local uint taken[GROUP / 32], latest, top_priority;
    local idx chosen;
    local float terms[LENGTH];
    const uint me = get_local_id(0);
    const idx elements = *hot == STRAY ? 0 : width.value;
    for (idx element = get_group_id(0); element < elements; element += get_num_groups(0)) {
        global bits *place = dst + (idx)(*hot + locate(&block, element).of[DST]);
        const idx within = locate(&block, element).of[UPDATES];
        uint sum = *place;
        for (idx offer = me, left = batches; left;) {
            const idx item = offer * width.value + element;
            const bool offers = offer < batches;
            const float total = offers ? SUMMARY(TOTAL) : 0;
            increments[me] = offers
                ? find_increment(summaries, batches, width, length, item, sum) : NO_INCREMENT;
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            if (me == 0) latest = apply_increments(sum, increments, taken), top_priority = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            uint applied = 0;
            UNROLL for (int n = 0; n < GROUP / 32; n++) applied += popcount(taken[n]);
            const bool adds = 2 * applied <= min(left, (idx)GROUP);
            const bool refused = offers && !(taken[me / 32] >> me % 32 & 1);
            const float weight = fabs(total) * ((as_uint(total) ^ latest) & SIGN_BIT ? 1 : 1.75f);
            const uint priority = SIGN_BIT | as_uint(weight) / GROUP * GROUP | me;
            if (adds && refused) atomic_max(&top_priority, priority);
            barrier(CLK_LOCAL_MEM_FENCE);
            const bool stuck = top_priority, wins = refused && top_priority == priority;
            if (wins) chosen = offer;
            if (offers && (wins || !refused)) offer += GROUP;
            left -= applied + stuck;
            barrier(CLK_LOCAL_MEM_FENCE);
            if (stuck) {
                float term[LENGTH / GROUP];
                FETCH(term, LENGTH / GROUP, chosen + me * batches, GROUP * batches)
                UNROLL for (int n = 0; n < LENGTH / GROUP; n++) terms[n * GROUP + me] = term[n];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (stuck && me == 0) {
                float running = as_float(latest);
                for (uint first = 0; first < length; first += 32)
                    UNROLL for (uint n = 0; n < 32; n++) running += terms[first + n];
                latest = as_uint(running);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            sum = latest;
        }
        if (me == 0) *place = sum;
    }
}
