// For a long row and many values: an index that answers most searches with one scattered read.
//
// The row is cut into segments of `run` elements, so skew, clusters and infinities cannot overfill
// one. A value finds its segment in a tree in local memory. The keys that a segment spans are cut
// into buckets of one width, a power of two. A bucket's record holds the position at which it
// starts, and a prefix of each of the next SLOTS elements: the leading bits of its distance from
// the bucket's lowest key. Only a tie between prefixes, or a fuller bucket, needs bisection.
//
// A tight cluster still overfills its bucket. That one is cut into buckets again, from its own
// first element to its last, and their records lie at a place that follows from its position.
//
// An unsorted row is safe and repeatable too. The tree leads a search to a segment whose two ends
// it has compared with its bound, so it reads only records that were written. And bisection is
// monotone in the bound whatever the data, so clusters never overlap and a record has one writer.

#include "../include/local_tree.cl"
#include "once.cl"
#include "prefetch.cl"

#define SEGMENTS (1 << DEPTH)
#define OVERFULL 32  // elements in a bucket that is cut again, with a record for every NESTED

// A prefix is a byte whose top bit is spare, so that one subtraction compares four of them.
#define SLOTS 12
#define PREFIX_BITS 7u
#define LAST_PREFIX 0x7fu
#define SPARES 0x80808080u

// The bits of a distance that a prefix leaves out, in a bucket that is 2^width wide.
INLINE uint dropped(uint width) { return max(width, PREFIX_BITS) - PREFIX_BITS; }

INLINE uint prefixes_below(uint4 record, uint prefix)
{
    const uint3 at_least = (record.yzw - prefix * 0x01010101u) & SPARES;
    return SLOTS - popcount(at_least.x | at_least.y >> 1 | at_least.z >> 2);
}

typedef struct { global const bits *sequence; idx start, step; } Row;

INLINE key key_at(Row row, idx i) { return key_of(row.sequence[row.start + i * row.step]); }

// The position of a bound that is known to lie from `least` to `most`.
INLINE idx position_within(Row row, idx least, idx most, key bound)
{
    const idx start = row.start + least * row.step;
    return least + bisect(row.sequence, start, row.step, most - least, bound);
}

// The keys above `low`, as `buckets` buckets that are 2^width wide. A further record ends them.
typedef struct { key low; uint width, buckets; } Cut;

// The finest cut that reaches `high` and fits in `room` records, which are at least 3.
INLINE Cut cut_of(key low, key high, idx room)
{
    const key reach = high > low ? high - low - 1 : 0, most = room - 1;
    uint width = max(clz(most), clz(reach)) - clz(reach);
    width += reach >> width >= most;
    return (Cut){low, width, (reach >> width) + 1};
}

INLINE key lowest_in(Cut cut, idx bucket) { return cut.low + 1 + ((key)bucket << cut.width); }

// The element at `end` is below no bound that reaches this record, so it stands for all after it.
INLINE uint4 record_of(Row row, idx first, idx end, key lowest, uint width)
{
    uint words[3] = {SPARES, SPARES, SPARES};
    UNROLL for (int slot = 0; slot < SLOTS; slot++) {
        const key distance = key_at(row, min(first + slot, end)) - lowest;
        words[slot / 4] |= (uint)min(distance >> dropped(width), (key)LAST_PREFIX) << slot % 4 * 8;
    }
    return (uint4)(first, words[0], words[1], words[2]);
}

// An overfull bucket's record holds a Cut in place of prefixes, and its first spare bit is clear.
INLINE uint4 overfull_record(idx first, Cut cut)
{
    return (uint4)(first, cut.buckets << 8 | cut.width, (uint)cut.low, (ulong)cut.low >> 32);
}

INLINE bool is_overfull(uint4 record) { return !(record.y & 0x80); }

INLINE Cut cut_in(uint4 record)
{
    return (Cut){(ulong)record.w << 32 | record.z, record.y & 0xff, record.y >> 8};
}

// Where the nested records for the elements from `position` begin, after `count` other records.
INLINE idx nested_at(idx count, idx row, idx length, idx position)
{
    return count + (row * length + position) / NESTED;
}

// A work-item writes the record of a bucket, and then its work-group shares the nested ones.
// Work-groups overlap by one bucket: the last work-item only tells its neighbour where to end.
//
// A segment serves the bounds above its first key, up to and including the next segment's. Each
// row's part of the three tables is in the order of its tree.
kernel void build_index(global const bits *restrict sequence, idx length, idx step, Walk rows,
                        idx run, Divisor room, idx count, global key *restrict edges,
                        global uchar *restrict widths, global uint4 *restrict records)
{
    // One atomic both numbers a cluster, in the tally's low bits, and sums the records before it.
    local uint tally, firsts[GROUP];
    local struct { Cut cut; uint row, first, end, before; } clusters[GROUP];
    const uint me = get_local_id(0);
    const idx i = get_group_id(0) * (GROUP - 1) + me;
    idx segment = min(i, count - 1);
    const idx bucket = split(&segment, &room), number = segment / SEGMENTS;
    const Row row = {sequence, locate(&rows, number).of[0], step};
    const idx begin = min(reversed(segment, DEPTH) * run, length - 1);
    const idx end = min(begin + run, length - 1);
    // Together, a segment's work-items fetch all of it before their bisections need it.
    const idx share = min(begin + bucket * (divide(run, &room) + 1), end);
    PREFETCH(sequence + (idx)(row.start + share * step));
    const key high = key_at(row, end);
    const Cut cut = cut_of(key_at(row, begin), high, room.value);
    const bool is_used = cut.low < high && bucket <= cut.buckets;
    const key lowest = bucket < cut.buckets ? lowest_in(cut, bucket) : high;
    const idx first = firsts[me] = is_used ? position_within(row, begin, end, lowest) : end;
    if (me == 0) tally = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const bool writes = me < GROUP - 1 && i < count;
    if (writes && bucket == 0) {
        edges[segment] = cut.low;
        widths[segment] = cut.width;
    }
    if (writes && is_used) {
        const idx next = bucket < cut.buckets ? firsts[me + 1] : first;
        if (next - first < OVERFULL) {
            records[i] = record_of(row, first, end, lowest, cut.width);
        } else {
            const Cut finer =
                cut_of(key_at(row, first), key_at(row, next - 1), (next - first) / NESTED);
            records[i] = overfull_record(first, finer);
            const uint taken = atomic_add(&tally, (finer.buckets + 1) * 2 * GROUP + 1);
            const uint cluster = taken % (2 * GROUP);
            clusters[cluster].cut = finer;
            clusters[cluster].row = number;
            clusters[cluster].first = first;
            clusters[cluster].end = next;
            clusters[cluster].before = taken / (2 * GROUP);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint task = me; task < tally / (2 * GROUP); task += GROUP) {
        uint cluster = 0;
        for (uint jump = GROUP / 2; jump; jump /= 2)
            if (cluster + jump < tally % (2 * GROUP) && clusters[cluster + jump].before <= task)
                cluster += jump;
        const Cut cut = clusters[cluster].cut;
        const idx number = clusters[cluster].row, begin = clusters[cluster].first,
                  end = clusters[cluster].end;
        const idx nested = task - clusters[cluster].before;
        const Row row = {sequence, locate(&rows, number).of[0], step};
        const key lowest = lowest_in(cut, nested);
        const idx first = nested < cut.buckets ? position_within(row, begin, end, lowest) : end;
        records[nested_at(count, number, length, begin) + nested] =
            record_of(row, first, end, lowest, cut.width);
    }
}

// The position of a bound above `low`, where a segment's buckets begin.
INLINE idx find(Row row, idx number, idx length, key bound, global const uint4 *restrict records,
                idx count, idx first_bucket, key low, uint width)
{
    key distance = bound - low - 1;
    idx bucket = first_bucket + (idx)(distance >> width);
    uint4 record = records[bucket];
    if (is_overfull(record)) {
        const Cut cut = cut_in(record);
        if (bound <= cut.low) return record.x;
        distance = bound - cut.low - 1;
        width = cut.width;
        const idx nested = min(distance >> width, (key)cut.buckets);
        bucket = nested_at(count, number, length, record.x) + nested;
        record = records[bucket];
        if (nested == cut.buckets) return record.x;
    }
    const key within = distance & (((key)1 << width) - 1);
    const uint prefix = within >> dropped(width);
    const bool exact = (key)prefix << dropped(width) == within;  // then a tie is not below
    const uint below = prefixes_below(record, prefix),
               maybe = prefixes_below(record, prefix + !exact);
    const idx least = min(length, (idx)(record.x + below));
    if (maybe == below && maybe < SLOTS) return least;
    const idx most = maybe < SLOTS ? record.x + maybe : records[bucket + 1].x;
    return position_within(row, least, clamp(most, least, length), bound);
}

// As `read_once`, so that the index stays in the cache.
INLINE void put_once(global void *dst, idx at, uint position, idx int64)
{
#if PTX >= 70
    if (int64) asm volatile(
        "st.global.cs.v2.b32 [%0], {%1, 0};" : : "l"((global ulong *)dst + at), "r"(position));
    else asm volatile("st.global.cs.b32 [%0], %1;" : : "l"((global uint *)dst + at), "r"(position));
#else
    put(dst, at, position, int64);
#endif
}

// Each row has `row_groups` work-groups.
kernel void look_up(global const bits *restrict sequence, global const bits *restrict values,
                    global void *restrict dst, idx length, idx step, idx right, idx int64,
                    Walk walk, Walk rows, idx per_row, Divisor row_groups, idx room, idx count,
                    global const key *restrict edges, global const uchar *restrict widths,
                    global const uint4 *restrict records)
{
    local key tree[SEGMENTS];
    local uchar width_of[SEGMENTS];
    const idx number = divide(get_group_id(0), &row_groups);
    for (uint node = get_local_id(0); node < SEGMENTS; node += get_local_size(0)) {
        tree[node] = edges[number * SEGMENTS + node];
        width_of[node] = widths[number * SEGMENTS + node];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const Row row = {sequence, locate(&rows, number).of[0], step};
    const key lowest = tree[0], highest = key_at(row, length - 1);
    const idx stride = row_groups.value * get_local_size(0), end = (number + 1) * per_row;
    idx i = number * per_row + (get_global_id(0) - number * stride);
    // A value is asked for one iteration early, so that the wait for it overlaps a search.
    Offsets at = locate(&walk, i);
    bits next = i < end ? values[at.of[VALUES]] : 0;
    while (i < end) {
        const key bound = bound_of(next, right);
        const idx to = at.of[DST];
        at = locate(&walk, i += stride);
        if (i < end) next = read_once(values + at.of[VALUES]);

        idx position = bound > lowest || is_past_all(bound, right) ? length : 0;
        if (bound > lowest && bound <= highest) {
            uint offset = 0;
            UNROLL for (int level = 0; level < DEPTH; level++)
                offset = step_down(tree, offset, level, bound);
            const uint node = offset / (uint)sizeof(key);
            position = find(row, number, length, bound, records, count,
                            (number * SEGMENTS + node) * room, tree[node], width_of[node]);
        }
        put_once(dst, to, position, int64);
    }
}
