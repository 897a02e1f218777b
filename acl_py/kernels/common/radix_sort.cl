// One pass of a stable radix sort of (key, payload) pairs, in three launches: count, scan, place.
//
// The pairs lie in rows of *live, which are sorted apart. A row has `tiles` tiles, and `groups`
// work-groups count `span` of those each. With DROPS there is one row, and pairs whose key is
// DROPPED vanish in the first pass, so the number that are left is known only on the device.

#include "pairs.cl"

#define IS_KEPT(pair) ((DROPS ? (pair).x : (pair).y) != DROPPED)
#define GROUP 256  // also the number of digits, so that a work-item can stand for one
#define ITEMS (TILE_BYTES / GROUP / sizeof(idx2))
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
    const uint me = get_local_id(0);
    idx sum = 0;
#if PTX >= 70 && !WIDE
    sum = value;
    UNROLL for (int apart = 1; apart < TEAM; apart *= 2) asm volatile(
        "{ .reg .u32 x; .reg .pred p; shfl.sync.up.b32 x|p, %0, %1, 0, -1; @p add.u32 %0, %0, x; }"
        : "+r"(sum) : "r"(apart));
    if (me % TEAM == TEAM - 1) room[GROUP + me / TEAM] = sum;
    sum -= value;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < TEAMS - 1; i++) if (i < me / TEAM) sum += room[GROUP + i];
#else
    const uint first = me & ~15u;
    room[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < 15; i++) if (first + i < me) sum += room[first + i];
    if (me % 16 == 15) room[GROUP + me / 16] = sum + value;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (uint i = 0; i < 15; i++) if (i < me / 16) sum += room[GROUP + i];
#endif
    return sum;
}

// `counts` says how many of each group's pairs have each digit, and earlier[row][tile][digit] how
// many of those come before the tile.
#define PASS global const idx2 *pairs, global const idx *live, idx shift, idx mask, Divisor tiles, \
    Divisor span, Divisor groups, idx scanned, global idx *counts, global uint *earlier

// This work-item's digit's. They lie as suits whichever kernel adds them up.
#define COUNT_OF(group) counts[(size_t)row * groups.value * GROUP \
    + (scanned ? me * groups.value + (group) : (group) * GROUP + me)]

FOR_GPUS kernel FULL_GROUP void count(PASS)
{
    local uint seen[GROUP];
    const uint me = get_local_id(0);
    idx row = get_group_id(0);
    const idx group = split(&row, &groups), first = group * span.value, end = *live;
    pairs += row * end;
    seen[me] = 0;
    for (idx tile = first; tile < first + span.value && tile * TILE < end; tile++) {
        idx key[ITEMS];
        UNROLL for (uint r = 0; r < ITEMS; r++) {
            const idx i = tile * TILE + r * GROUP + me;
            key[r] = i < end ? pairs[i].x : DROPPED;
        }
        earlier[((size_t)row * tiles.value + tile) * GROUP + me] = seen[me];
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (uint r = 0; r < ITEMS; r++)
            if (DROPS ? key[r] != DROPPED : tile * TILE + r * GROUP + me < end)
                atomic_inc(&seen[key[r] >> shift & mask]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    COUNT_OF(group) = seen[me];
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

// Which of a team keep a pair with this digit. Without PTX, they meet in `holders`, which is clear.
INLINE uint peers_of(uint digit, bool kept, local uint *holders)
{
#if PTX >= 70
    uint peers = ~0u;
    UNROLL for (int bit = 0; bit < 9; bit++) asm volatile(
        "{ .reg .pred p; .reg .b32 x; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 x, p, -1;"
        "@!p not.b32 x, x; and.b32 %0, %0, x; }"
        : "+r"(peers) : "r"(bit < 8 ? digit & 1 << bit : kept));
    return peers;
#else
    if (kept) atomic_or(&holders[digit], 1u << get_local_id(0) % TEAM);
    SYNC_TEAM();
    return holders[digit];
#endif
}

// A work-group sorts a tile in local memory first, so that pairs of one digit are written side by
// side. Those of the next tile follow them at about the same time, so the cache gets whole lines.
// Unless the counts are `scanned`, it adds them up itself.
FOR_GPUS kernel FULL_GROUP void place(PASS, global const idx *totals, global idx2 *sorted,
                                      global idx *still_live)
{
    local union { uint holders[TEAMS][GROUP]; idx2 stage[TILE]; } memory;
    local ushort before[TEAMS][GROUP];
    local idx room[GROUP + 16];
    local uint staged;
    const uint me = get_local_id(0), team = me / TEAM, my_bit = 1u << me % TEAM;
    idx row = get_group_id(0);
    const idx tile = split(&row, &tiles), group = divide(tile, &span), end = *live;
    if (get_group_id(0) && tile * TILE >= end) return;
    pairs += row * end;
    sorted += row * end;

    idx2 pair[ITEMS];
    UNROLL for (uint r = 0; r < ITEMS; r++) {
        const idx i = tile * TILE + (team * ITEMS + r) * TEAM + me % TEAM;
        pair[r] = i < end ? pairs[i] : (idx2)(DROPPED);
    }
    idx total = 0, next = tile * TILE < end ? earlier[get_global_id(0)] : 0;
    if (scanned) total = totals[(size_t)row * GROUP + me], next += COUNT_OF(group);
    else _Pragma("unroll 8") for (idx each = 0; each < groups.value; each++) {
        const idx seen = COUNT_OF(each);
        total += seen, next += each < group ? seen : 0;
    }
    UNROLL for (uint t = 0; t < TEAMS; t++) before[t][me] = 0;
    if (PTX < 70) UNROLL for (uint t = 0; t < TEAMS; t++) memory.holders[t][me] = 0;
    const idx digit_start = sum_before(total, room);
    if (get_group_id(0) == 0 && me == GROUP - 1) *still_live = digit_start + total;
    next += digit_start;

    uint rank[ITEMS];
    UNROLL for (uint r = 0; r < ITEMS; r++) {
        const bool kept = IS_KEPT(pair[r]);
        const uint digit = pair[r].x >> shift & mask;
        const uint peers = peers_of(digit, kept, memory.holders[team]);
        const uint ahead = popcount(peers & (my_bit - 1));
        rank[r] = before[team][digit] + ahead;
        SYNC_TEAM();
        if (kept && ahead == 0) {
            if (PTX < 70) memory.holders[team][digit] = 0;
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
    if (me == GROUP - 1) staged = running;
    barrier(CLK_LOCAL_MEM_FENCE);

    local idx2 *stage = memory.stage;
    UNROLL for (uint r = 0; r < ITEMS; r++)
        if (IS_KEPT(pair[r])) stage[before[team][pair[r].x >> shift & mask] + rank[r]] = pair[r];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL for (uint r = 0; r < ITEMS; r++) {
        const uint at = r * GROUP + me;
        if (at < staged) sorted[(idx)(room[stage[at].x >> shift & mask] + at)] = stage[at];
    }
}
