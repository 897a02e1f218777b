// A shuffle of dense tensors whose rows hold at least a Pack, at any alignment.
//
// An aligned Pack of dst then comes from at most two rows. Each part is shifted out of two aligned
// Packs of src, so that all loads and stores are of 16 bytes, whatever a row's length.

#include "element.cl"
#include "../include/periods.cl"
#include "prefetch.cl"

typedef struct { uint4 low, high; } Pair;

// The aligned Packs that hold lanes `from` to `to` of the Pack that is `skew` past number `low`.
INLINE Pair fetch(global const bits *src, idx low, uint skew, uint from, uint to)
{
    global const uint4 *packs = (global const uint4 *)src + low;
    const uint in_low = LANES - skew;
    Pair pair = {(uint4)0, (uint4)0};
    if (from < to && from < in_low) pair.low = packs[0];
    if (from < to && to > in_low) pair.high = packs[1];
    return pair;
}

INLINE uint funnel(uint low, uint high, uint shift) { return upsample(high, low) >> shift; }

// The Pack that begins `skew` lanes into the pair.
INLINE uint4 cut(Pair pair, uint skew)
{
    const uint skip = skew * SIZE, shift = skip % 4 * 8;
    const uint4 a = skip & 8 ? (uint4)(pair.low.zw, pair.high.xy) : pair.low;
    const uint2 b = skip & 8 ? pair.high.zw : pair.high.xy;
    const uint4 c = skip & 4 ? (uint4)(a.yzw, b.x) : a;
    const uint d = skip & 4 ? b.y : b.x;
    return (uint4)(funnel(c.x, c.y, shift), funnel(c.y, c.z, shift), funnel(c.z, c.w, shift),
                   funnel(c.w, d, shift));
}

// Ones in all but the first `bytes` of a word.
INLINE uint after(int bytes) { return bytes >= 4 ? 0 : ~0u << 8 * max(bytes, 0); }

INLINE void move_singly(global const bits *src, global bits *dst, const Walk *rows,
                        const Divisor *length, idx from, idx to)
{
    _Pragma("unroll 1") for (idx i = from; i < to; i++) {
        idx row = i;
        const idx column = split(&row, length);
        dst[rows->start[0] + i] = src[locate(rows, row).of[1] + column];
    }
}

// `rows` walks the starts of rows, each of `length`. Both tensors are runs of `count` elements, and
// dst's first aligned Pack comes after `lead` of them.
kernel void realign(global const bits *restrict src, global bits *restrict dst, Walk rows,
                   Divisor length, idx count, idx lead, Periods periods)
{
    // Near either end of src, an aligned Pack could reach outside it.
    const idx inner = rows.start[1] + LANES, inner_span = count - min(count, (idx)(3 * LANES));
    if (get_global_id(0) == 0) move_singly(src, dst, &rows, &length, 0, lead);
    FOR_EACH(item, periods.items) {
        const idx first = first_word(&periods, item, REPEATS);
        if (first >= periods.words) break;
        const idx later = min(later_periods(&periods, first), (idx)(REPEATS - 1));
        idx at = lead + first * LANES, row = at;
        const idx column = split(&row, &length);
        const uint from_a = min(length.value - column, (idx)LANES);
        const idx first_a = locate(&rows, row).of[1] + column;
        const idx first_b = from_a < LANES ? locate(&rows, row + 1).of[1] - from_a : first_a;
        UNROLL for (int r = 1; r < REPEATS; r++)
            if (r <= later) PREFETCH(src + (first_a + r * periods.src_step));
        const int n = from_a * SIZE;
        const uint4 from_b = (uint4)(after(n), after(n - 4), after(n - 8), after(n - 12));
        _Pragma("unroll 1") for (idx r = 0; r <= later; r++, at += periods.dst_step) {
            const idx a = first_a + r * periods.src_step, b = first_b + r * periods.src_step;
            if (at + LANES <= count && a - inner < inner_span && b - inner < inner_span) {
                const Pair x = fetch(src, a / LANES, first_a % LANES, 0, from_a);
                const Pair y = fetch(src, b / LANES, first_b % LANES, from_a, LANES);
                *(global uint4 *)(dst + (rows.start[0] + at))
                    = (cut(x, first_a % LANES) & ~from_b) | (cut(y, first_b % LANES) & from_b);
            } else {
                move_singly(src, dst, &rows, &length, at, min(at + LANES, count));
            }
        }
    }
}
