// The best entry of each of several groups of a row's elements.

#include "entries.cl"

// Reads each element of a chunk, or the nearest in the row, which cannot change the best.
INLINE Entry best_in_chunk(global const bits *src, idx start, idx chunk, idx skew, const Rows *rows,
                           const Order *order)
{
    Entry best = NO_ENTRY;
    UNROLL for (int l = 0; l < LANES; l++) {
        const idx position = min(max(chunk * LANES + l, skew) - skew, rows->length - 1);
        best = better(best, entry_of(src[start + position * rows->step[SRC]], position, order));
    }
    return best;
}

// Each of a row's `team` of work-items takes every team-th chunk. Neighbouring work-items take
// neighbouring chunks, or neighbouring rows if those lie closer in memory: `across`.
kernel void best_of_chunks(RANKING, Divisor team, Divisor row_count, idx across, idx packed)
{
    FOR_EACH(item, rows.count * team.value) {
        idx row = item, member = item;
        if (across) row = split(&member, &row_count);
        else member = split(&row, &team);
        const idx start = locate(&rows.walk, row).of[SRC], skew = skew_of(start, packed);
        const idx end = rows.length + skew;
        Entry best = NO_ENTRY;
        idx chunk = member;
        if (packed) {
            if (chunk == 0 && skew) {
                best = best_in_chunk(src, start, 0, skew, &rows, &order);
                chunk = team.value;
            }
            global const uint4 *packs = (global const uint4 *)(src + (start - skew));
            if (chunk < end / LANES) {
                // Arithmetic sets the pace, so only the best chunk has its positions looked at.
                Entry leader = NO_ENTRY;
                Pack kept;
#if GPU
#pragma unroll 4
#endif
                for (; chunk < end / LANES; chunk += team.value) {
                    const Pack pack = {packs[chunk]};
                    bits least = ALL_BITS;
                    UNROLL for (int l = 0; l < LANES; l++)
                        least = min(least, key_of(pack.lane[l], &order));
                    const Entry entry = make_entry(least, chunk ^ order.from_end);
                    if (!beats(leader, entry)) leader = entry, kept = pack;
                }
                const idx first = (tie_in(leader) ^ order.from_end) * LANES - skew;
                UNROLL for (int l = 0; l < LANES; l++)
                    best = better(best, entry_of(kept.lane[l], first + l, &order));
            }
        }
        for (; chunk * LANES < end; chunk += team.value)
            best = better(best, best_in_chunk(src, start, chunk, skew, &rows, &order));
        PUT(best, row, member, team.value);
    }
}

#define IN_FLIGHT 16

// From `count` entries for each row to `team` of them. Reading one twice cannot change the best.
kernel void best_of_entries(RANKING, Divisor team, idx count)
{
    FOR_EACH(item, rows.count * team.value) {
        idx row = item;
        const idx member = split(&row, &team);
        Entry best = NO_ENTRY;
        for (idx first = member; first < count; first += IN_FLIGHT * team.value) {
            UNROLL for (int n = 0; n < IN_FLIGHT; n++)
                best = better(best, in[row * count + min(first + n * team.value, count - 1)]);
        }
        PUT(best, row, member, team.value);
    }
}

#define BLOCK 128  // elements of a row that a CPU compares before it notes where it is
#define STRIP 256  // rows that a CPU takes through the axis side by side

// For CPUs. A task takes one of `parts` of each of some rows. Rows begin at neighbouring addresses
// in runs of `side_by_side`.
kernel void best_of_parts(RANKING, idx parts, idx side_by_side)
{
    const idx part = get_global_id(0) % parts, step = rows.step[SRC];
    const idx2 mine = share(rows.count, get_global_id(0) / parts, get_global_size(0) / parts);
    const idx2 span = share(rows.length, part, parts);
    for (idx row = mine.x, width = 1; row < mine.y; row += width) {
        const idx start = locate(&rows.walk, row).of[SRC];
        if (side_by_side > 1) {
            width = min(min((idx)STRIP, side_by_side - row % side_by_side), mine.y - row);
            Entry best[STRIP];
            for (size_t c = 0; c < width; c++) best[c] = NO_ENTRY;
            for (idx p = span.x; p < span.y; p++) {
                global const bits *slice = src + (idx)(start + p * step);
                for (size_t c = 0; c < width; c++)
                    best[c] = better(best[c], entry_of(slice[c], p, &order));
            }
            for (idx c = 0; c < width; c++) PUT(best[c], row + c, part, parts);
            continue;
        }
        idx first = span.x;
        if (span.y - span.x > BLOCK) {
            Entry block = NO_ENTRY;
            for (idx p = span.x; p < span.y; p += BLOCK) {
                const idx count = min((idx)BLOCK, span.y - p);
                const bits key = least_key(src, start + p * step, step, count, &order);
                block = better(block, make_entry(key, p ^ order.from_end));
            }
            first = tie_in(block) ^ order.from_end;
        }
        Entry best = NO_ENTRY;
        for (idx p = first; p < min(first + BLOCK, span.y); p++)
            best = better(best, entry_of(src[start + p * step], p, &order));
        PUT(best, row, part, parts);
    }
}
