// One pass of a stable radix sort of (key, payload) pairs, in three launches: count, scan, place.
//
// The pairs lie in rows of *live, which are sorted apart. A row has `groups` work-groups, each of
// which owns `span` consecutive pairs. With DROPS there is one row, and pairs whose key is DROPPED
// vanish in the first pass, so the number that are left is known only on the device.

#include "addressing.cl"

#define DROPPED (~(idx)0)
#define IS_KEPT(pair) ((DROPS ? (pair).x : (pair).y) != DROPPED)
#define GROUP 256  // also the number of digits, so that a work-item can stand for one
#define ITEMS (16 / sizeof(idx) * 2)
#define TILE (GROUP * ITEMS)
#define TEAM 32  // work-items that rank their pairs together, each with one bit of a mask
#define TEAMS (GROUP / TEAM)
#define FULL_GROUP __attribute__((reqd_work_group_size(GROUP, 1, 1)))

#if PTX >= 70
#define SYNC_TEAM() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#else
#define SYNC_TEAM() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// The sum of `value` over all earlier work-items of the group. `room` holds GROUP + 16.
INLINE idx sum_before(idx value, local idx *room)
{
    const uint me = get_local_id(0), first = me & ~15u;
    room[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    idx sum = 0;
    UNROLL for (uint i = 0; i < 15; i++) if (first + i < me) sum += room[first + i];
    if (me % 16 == 15) room[GROUP + me / 16] = sum + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < 15; i++) if (i < me / 16) sum += room[GROUP + i];
    return sum;
}

// counts[row][digit][group] = how many of the group's pairs have that digit.
FOR_GPUS
kernel FULL_GROUP void count(global const idx2 *pairs, global const idx *live, idx span, idx shift,
                             idx mask, global idx *counts, idx groups)
{
    local uint seen[GROUP];
    const uint me = get_local_id(0);
    const idx row = (idx)get_group_id(0) / groups, group = get_group_id(0) - row * groups;
    const idx end = min(*live, (group + 1) * span);
    pairs += row * *live;
    seen[me] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (idx tile = group * span; tile < end; tile += TILE) {
        idx key[ITEMS];
        UNROLL for (uint r = 0; r < ITEMS; r++) {
            const idx i = tile + r * GROUP + me;
            key[r] = i < end ? pairs[i].x : DROPPED;
        }
        UNROLL for (uint r = 0; r < ITEMS; r++)
            if (DROPS ? key[r] != DROPPED : tile + r * GROUP + me < end)
                atomic_inc(&seen[key[r] >> shift & mask]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[((size_t)row * GROUP + me) * groups + group] = seen[me];
}

// One work-group for each digit of a row turns its counts into running sums, and notes the total.
FOR_GPUS
kernel FULL_GROUP void scan(global idx *counts, idx groups, global idx *totals)
{
    local idx room[GROUP + 16];
    global idx *row = counts + get_group_id(0) * groups;
    const idx2 mine = share(groups, get_local_id(0), GROUP);
    idx sum = 0;
    for (idx i = mine.x; i < mine.y; i++) sum += row[i];
    sum = sum_before(sum, room);
    for (idx i = mine.x; i < mine.y; i++) {
        const idx own = row[i];
        row[i] = sum;
        sum += own;
    }
    if (get_local_id(0) == GROUP - 1) totals[get_group_id(0)] = sum;
}

// Sorts each tile in local memory first, so that pairs of one digit are written side by side.
// Unless the counts are `scanned`, it adds them up itself.
FOR_GPUS
kernel FULL_GROUP void place(global const idx2 *pairs, global const idx *live, idx span, idx shift,
                             idx mask, global const idx *counts, idx groups, idx scanned,
                             global const idx *totals, global idx2 *sorted, global idx *still_live)
{
    local idx2 stage[TILE];
    local uint holders[TEAMS][GROUP];  // which of a team hold this digit in this round
    local ushort before[TEAMS][GROUP];
    local idx room[GROUP + 16];
    local uint staged;
    const uint me = get_local_id(0), team = me / TEAM, my_bit = 1u << me % TEAM;
    const idx row = (idx)get_group_id(0) / groups, group = get_group_id(0) - row * groups;
    const idx end = min(*live, (group + 1) * span);
    pairs += row * *live;
    sorted += row * *live;
    counts += ((size_t)row * GROUP + me) * groups;

    idx total = scanned ? totals[(size_t)row * GROUP + me] : 0, next = scanned ? counts[group] : 0;
    for (idx each = 0; each < (scanned ? 0 : groups); each++) {
        total += counts[each];
        next += each < group ? counts[each] : 0;
    }
    const idx digit_start = sum_before(total, room);
    if (get_group_id(0) == 0 && me == GROUP - 1) *still_live = digit_start + total;
    next += digit_start;
    UNROLL for (uint t = 0; t < TEAMS; t++) holders[t][me] = 0;

    for (idx tile = group * span; tile < end; tile += TILE) {
        idx2 pair[ITEMS];
        uint rank[ITEMS];
        UNROLL for (uint r = 0; r < ITEMS; r++) {
            const idx i = tile + (team * ITEMS + r) * TEAM + me % TEAM;
            pair[r] = i < end ? pairs[i] : (idx2)(DROPPED);
        }
        UNROLL for (uint t = 0; t < TEAMS; t++) before[t][me] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL for (uint r = 0; r < ITEMS; r++) {
            const bool kept = IS_KEPT(pair[r]);
            const uint digit = pair[r].x >> shift & mask;
            if (kept) atomic_or(&holders[team][digit], my_bit);
            SYNC_TEAM();
            const uint peers = holders[team][digit], ahead = popcount(peers & (my_bit - 1));
            rank[r] = before[team][digit] + ahead;
            SYNC_TEAM();
            if (kept && ahead == 0) {
                holders[team][digit] = 0;
                before[team][digit] = rank[r] + popcount(peers);
            }
            SYNC_TEAM();
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        uint in_tile = 0;
        UNROLL for (uint t = 0; t < TEAMS; t++) in_tile += before[t][me];
        const uint start = sum_before(in_tile, room);
        uint running = start;
        UNROLL for (uint t = 0; t < TEAMS; t++) {
            const uint own = before[t][me];
            before[t][me] = running;
            running += own;
        }
        room[me] = next - start;  // from a place in the stage to a place in the output
        next += in_tile;
        if (me == GROUP - 1) staged = running;
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL for (uint r = 0; r < ITEMS; r++)
            if (IS_KEPT(pair[r]))
                stage[before[team][pair[r].x >> shift & mask] + rank[r]] = pair[r];
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL for (uint r = 0; r < ITEMS; r++) {
            const uint at = r * GROUP + me;
            if (at < staged) sorted[(idx)(room[stage[at].x >> shift & mask] + at)] = stage[at];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
