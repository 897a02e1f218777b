// For a long row and many values: an index that answers most searches with one scattered read.
//
// The row is cut into segments of `run` elements, so skew, clusters and infinities cannot crowd
// one. A value finds its segment in a tree in local memory. The keys that a segment spans are cut
// into buckets of one width, a power of two. A bucket's record holds the position at which it
// starts, and a print of each of the next SLOTS elements: the leading bits of its distance from the
// bucket's lowest key. Only a tie between prints, or a bucket with more elements, needs bisection.
//
// A search reads only records that were written, even in an unsorted row: the tree leads it to a
// segment whose two ends it has compared with its bound.

#include "local_tree.cl"

#define SEGMENTS (1 << DEPTH)

// A print is a byte whose top bit is spare, so that one subtraction compares four of them.
#define SLOTS 12
#define PRINT_BITS 7u
#define LAST_PRINT 0x7fu
#define SPARES 0x80808080u

// The bits of a distance that a print leaves out, in a bucket that is 2^width wide.
INLINE uint dropped(uint width) { return max(width, PRINT_BITS) - PRINT_BITS; }

INLINE uint prints_below(uint4 record, uint print)
{
    const uint3 at_least = (record.yzw - print * 0x01010101u) & SPARES;
    return SLOTS - popcount(at_least.x | at_least.y >> 1 | at_least.z >> 2);
}

// A segment serves the bounds above its first key, up to and including the next segment's. Each
// row's part of the three tables is in the order of its tree. Of a segment's `buckets` records,
// only those that it spans are written, and one more, which marks where they end.
kernel void build_index(global const bits *restrict sequence, idx length, idx step, Walk rows,
                        idx run, Divisor buckets, idx count, global key *restrict edges,
                        global uchar *restrict widths, global uint4 *restrict records)
{
    FOR_EACH(i, count) {
        idx segment = i;
        const idx bucket = split(&segment, &buckets);
        const idx start = locate(&rows, segment / SEGMENTS).of[0];
        const idx begin = min(reversed(segment, DEPTH) * run, length - 1);
        const idx end = min(begin + run, length - 1);
        const key low = key_of(sequence[start + begin * step]);
        const key high = key_of(sequence[start + end * step]);
        const key reach = high > low ? high - low - 1 : 0, usable = buckets.value - 1;
        uint width = max(clz(usable), clz(reach)) - clz(reach);
        width += reach >> width >= usable;
        if (bucket == 0) {
            edges[segment] = low;
            widths[segment] = width;
        }
        const idx spanned = (reach >> width) + 1;
        if (high <= low || bucket > spanned) continue;

        const key lowest = bucket < spanned ? low + 1 + ((key)bucket << width) : high;
        const idx first = begin + bisect(sequence, start + begin * step, step, end - begin, lowest);
        uint words[3] = {SPARES, SPARES, SPARES};
        UNROLL for (int slot = 0; slot < SLOTS; slot++) {
            const key next = key_of(sequence[start + min(first + slot, end) * step]);
            const uint print = min((next - lowest) >> dropped(width), (key)LAST_PRINT);
            words[slot / 4] |= print << (slot % 4 * 8);
        }
        records[i] = (uint4)(first, words[0], words[1], words[2]);
    }
}

// The position of a bound that is `distance` above the lowest that its segment serves.
INLINE idx find(global const bits *restrict sequence, idx start, idx step, idx length, key bound,
                global const uint4 *restrict records, idx first_bucket, key distance, uint width)
{
    const idx bucket = first_bucket + (idx)(distance >> width);
    const uint4 record = records[bucket];
    const key within = distance & (((key)1 << width) - 1);
    const uint print = within >> dropped(width);
    const bool exact = (key)print << dropped(width) == within;  // then a tie is not below
    const uint below = prints_below(record, print), maybe = prints_below(record, print + !exact);
    const idx least = min(length, (idx)(record.x + below));
    if (maybe == below && maybe < SLOTS) return least;
    const idx most = maybe < SLOTS ? record.x + maybe : records[bucket + 1].x;
    const idx left = clamp(most, least, length) - least;
    return least + bisect(sequence, start + least * step, step, left, bound);
}

// Each row has `sharers` work-groups.
kernel void look_up(global const bits *restrict sequence, global const bits *restrict values,
                    global void *restrict dst, idx length, idx step, idx right, idx int64,
                    Walk walk, Walk rows, idx per_row, Divisor sharers, idx buckets,
                    global const key *restrict edges, global const uchar *restrict widths,
                    global const uint4 *restrict records)
{
    local key tree[SEGMENTS];
    local uchar width_of[SEGMENTS];
    const idx row = divide(get_group_id(0), &sharers);
    for (uint node = get_local_id(0); node < SEGMENTS; node += get_local_size(0)) {
        tree[node] = edges[row * SEGMENTS + node];
        width_of[node] = widths[row * SEGMENTS + node];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const idx start = locate(&rows, row).of[0], end = (row + 1) * per_row;
    const key lowest = tree[0], highest = key_of(sequence[start + (length - 1) * step]);
    const idx stride = sharers.value * get_local_size(0);
    idx i = row * per_row + (get_global_id(0) - row * stride);
    // A value is asked for a turn early, so that the wait for it overlaps a search.
    Offsets at = locate(&walk, i);
    bits next = i < end ? values[at.of[VALUES]] : 0;
    while (i < end) {
        const key bound = bound_of(next, right);
        const idx to = at.of[DST];
        at = locate(&walk, i += stride);
        if (i < end) next = values[at.of[VALUES]];

        idx position = bound > lowest || is_past_all(bound, right) ? length : 0;
        if (bound > lowest && bound <= highest) {
            uint offset = 0;
            UNROLL for (int level = 0; level < DEPTH; level++)
                offset = step_down(tree, offset, level, bound);
            const uint node = offset / (uint)sizeof(key);
            position = find(sequence, start, step, length, bound, records,
                            (row * SEGMENTS + node) * buckets, bound - tree[node] - 1,
                            width_of[node]);
        }
        put(dst, to, position, int64);
    }
}
