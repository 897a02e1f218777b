// Sorted runs of `span` entries, for CPUs. A task has room for two runs, and counts for each byte.

#include "../../common/ranking/runs.cl"

#define DIGITS 256
#define SHORT_RUN 64  // in which it is quicker to count the entries that beat each

INLINE uint digit_of(Entry entry, int byte) { return key_in(entry) >> 8 * byte & (DIGITS - 1); }

INLINE void sort_by_ranks(global const Entry *restrict from, global Entry *restrict to,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < count; j++) rank += beats(from[j], from[i]);
        to[rank] = from[i];
    }
}

INLINE void count_digits(global const Entry *restrict from, size_t count, global idx *restrict seen)
{
    for (size_t i = 0; i < SIZE * DIGITS; i++) seen[i] = 0;
    for (size_t i = 0; i < count; i++) {
#pragma unroll
        for (int byte = 0; byte < SIZE; byte++) seen[byte * DIGITS + digit_of(from[i], byte)]++;
    }
}

INLINE void sort_by_digit(global const Entry *restrict from, global Entry *restrict to,
                          size_t count, int byte, global idx *restrict next)
{
    for (idx digit = 0, before = 0; digit < DIGITS; digit++) {
        const idx own = next[digit];
        next[digit] = before;
        before += own;
    }
    for (size_t i = 0; i < count; i++) to[next[digit_of(from[i], byte)]++] = from[i];
}

kernel void sort_runs(RANKING, Divisor runs, idx span, global Entry *room, global idx *counts)
{
    const size_t task = get_global_id(0);
    const idx2 mine = share(rows.count * runs.value, task, get_global_size(0));
    const idx step = rows.step[SRC];
    global idx *seen = counts + task * SIZE * DIGITS;
    for (idx run = mine.x; run < mine.y; run++) {
        global Entry *sorted = room + 2 * task * span, *spare = sorted + span, *swap;
        idx row = run;
        const idx first = split(&row, &runs) * span;
        const idx count = rows.length - first < span ? rows.length - first : span;
        const idx start = locate(&rows.walk, row).of[SRC] + first * step;
#define MAKE(x) sorted[i] = entry_of(x, first + i, &order)
        if (step == 1) for (size_t i = 0; i < count; i++) MAKE((src + start)[i]);
        else for (idx i = 0; i < count; i++) MAKE(src[start + i * step]);

        if (count <= SHORT_RUN) {
            sort_by_ranks(sorted, spare, count);
            sorted = spare;
        } else {
            count_digits(sorted, count, seen);
            for (int byte = 0; byte < SIZE; byte++) {
                if (seen[byte * DIGITS + digit_of(sorted[0], byte)] == count) continue;
                sort_by_digit(sorted, spare, count, byte, seen + byte * DIGITS);
                swap = sorted, sorted = spare, spare = swap;
            }
        }
        for (idx i = 0; i < count; i++) PUT(sorted[i], run, i, span);
        for (idx i = count; i < span; i++) PUT(NO_ENTRY, run, i, span);
    }
}
