// After a sort by all but the lowest digit: the updates of a bin of neighbouring slots lie
// together, in index order. A work-group applies them in local memory, which saves the last pass.
//
// A long bin would keep the device waiting for one work-group. If there is one, `left` becomes the
// number of pairs, and those of the other bins are marked, so that the last pass drops them.

#include "../include/reduce.cl"
#include "../../common/pairs.cl"

#define BIN 256
#define TEAM 32  // each of its work-items has one bit of a mask
#define AHEAD 4  // batches of pairs that are loaded together
#define EACH_OWN(n) UNROLL for (uint n = 0; n < BIN / TEAM; n++)

kernel void find_bins(global const idx2 *pairs, global const idx *live, idx bins, idx longest,
                      global idx *starts, global idx *left)
{
    FOR_EACH(bin, bins + 1) {
        idx start = 0;
        for (idx count = *live; count; count /= 2)
            if (pairs[start + count / 2].x / BIN < bin) start += count - count / 2;
        starts[bin] = start;
        if (start + longest < *live && pairs[start + longest].x / BIN == bin) *left = *live;
    }
}

// Of those in a batch that have one slot, the first applies all their updates.
FOR_GPUS kernel __attribute__((reqd_work_group_size(TEAM, 1, 1)))
void apply_bins(global const bits *restrict updates, global bits *restrict dst,
                global idx2 *restrict pairs, Walk places, idx slots, idx longest,
                global const idx *starts, global const idx *left)
{
    local Tally tallies[BIN];
    local uint holders[BIN];
    local bits batch[TEAM];
    local uchar is_touched[BIN];
    const uint me = get_local_id(0), my_bit = 1u << me;
    const idx bin = get_group_id(0), begin = starts[bin], end = starts[bin + 1];
    const bool marks = *left;
    if (begin == end || end - begin > longest) return;

    idx2 next[AHEAD];
    idx at[BIN / TEAM];
#define LOAD(first) \
    UNROLL for (uint b = 0; b < AHEAD; b++) \
        next[b] = (first) + b * TEAM + me < end ? pairs[(first) + b * TEAM + me] : (idx2)(DROPPED)
    LOAD(begin);
    EACH_OWN(n) at[n] = min(bin * BIN + n * TEAM + me, slots - 1);
    if (places.inner_axes) EACH_OWN(n) at[n] = locate(&places, at[n]).of[DST];
    else EACH_OWN(n) at[n] = places.start[DST] + at[n] * places.outer_stride[DST];
    EACH_OWN(n) tallies[n * TEAM + me] = begin_tally(dst[at[n]]);
    EACH_OWN(n) holders[n * TEAM + me] = is_touched[n * TEAM + me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (idx first = begin; first < end; first += AHEAD * TEAM) {
        idx2 pair[AHEAD];
        UNROLL for (uint b = 0; b < AHEAD; b++) pair[b] = next[b];
        LOAD(first + AHEAD * TEAM);
        UNROLL for (uint b = 0; b < AHEAD; b++) if (first + b * TEAM < end) {
            const uint slot = pair[b].x % BIN;
            if (pair[b].x != DROPPED) {
                batch[me] = CARRIED ? (bits)pair[b].y : updates[pair[b].y];
                atomic_or(&holders[slot], my_bit);
                if (marks) pairs[first + b * TEAM + me].x = DROPPED;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            uint peers = pair[b].x != DROPPED ? holders[slot] : 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            if ((peers & -peers) == my_bit) {
                Tally tally = tallies[slot];
                IN_ORDER _Pragma("unroll 1") for (; peers; peers &= peers - 1)
                    tally = add_to_tally(tally, batch[31 - clz(peers & -peers)]);
                tallies[slot] = tally, holders[slot] = 0, is_touched[slot] = 1;
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    EACH_OWN(n) if (is_touched[n * TEAM + me]) dst[at[n]] = end_tally(tallies[n * TEAM + me]);
}
