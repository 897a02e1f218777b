// An entry is an element's key and its position in its row. The least entry is the best, and no two
// of a row are equal, so every way of finding the best ones finds the same. rows.py packs the
// structs.

#include "element.cl"

enum { SRC, DST, VALUES };

// `walk` visits the start of each row: its `length` elements along the axis.
typedef struct { Walk walk; idx count, length, step[OPERANDS]; } Rows;

// `from_end` is all ones if the later of two equal elements is the better, and otherwise 0.
typedef struct { idx is_signed, largest, nan_wins, from_end; } Order;

// -0 and +0 share a key, and so do all NaNs, and all bytes of a BOOL that are not 0.
INLINE bits key_of(bits x, const Order *order)
{
    const bits invert = order->largest ? ALL_BITS : 0;
#if KIND == FLOAT
    const bits rising = x & SIGN_BIT ? -x : x | SIGN_BIT;
    return is_nan(x) ? (order->nan_wins ? 0 : ALL_BITS) : rising ^ invert;
#else
    return (BOOL ? x != 0 : x) ^ invert ^ (order->is_signed ? SIGN_BIT : 0);
#endif
}

// The element that has this key, unless several do: then it is read from `place`.
INLINE bits element_of(bits key, const Order *order, global const bits *place)
{
    const bits rising = order->largest ? ~key : key;
#if KIND == FLOAT
    const bits x = rising & SIGN_BIT ? rising ^ SIGN_BIT : -rising;
    return x == 0 || key == 0 || key == ALL_BITS ? *place : x;
#else
    return BOOL ? *place : rising ^ (order->is_signed ? SIGN_BIT : 0);
#endif
}

#if SIZE <= 4 && !WIDE
typedef ulong Entry;
INLINE Entry make_entry(bits key, idx tie) { return (ulong)key << 32 | tie; }
INLINE bits key_in(Entry entry) { return entry >> 32; }
INLINE idx tie_in(Entry entry) { return entry; }
INLINE bool beats(Entry a, Entry b) { return a < b; }
#else
typedef ulong2 Entry;
INLINE Entry make_entry(bits key, idx tie) { return (Entry)((ulong)key, (ulong)tie); }
INLINE bits key_in(Entry entry) { return entry.x; }
INLINE idx tie_in(Entry entry) { return entry.y; }
INLINE bool beats(Entry a, Entry b) { return (a.x < b.x) | ((a.x == b.x) & (a.y < b.y)); }
#endif

#define NO_ENTRY ((Entry)ULONG_MAX)  // it beats nothing

INLINE Entry better(Entry a, Entry b) { return beats(b, a) ? b : a; }

INLINE Entry entry_of(bits x, idx position, const Order *order)
{
    return make_entry(key_of(x, order), position ^ order->from_end);
}

// Every kernel writes runs of entries for the next to read, unless it is the `last`. That one has a
// single run for each row, and `out` takes the positions.
#if OPERANDS > 2
#define OUTPUTS global void *restrict out, global bits *restrict values
#define VALUES_OR_NULL values
#else
#define OUTPUTS global void *restrict out
#define VALUES_OR_NULL 0
#endif
#define RANKING global const bits *restrict src, global const Entry *restrict in, OUTPUTS, \
    Rows rows, Order order, idx last
#define PUT(entry, run, place, run_length) \
    put(entry, src, out, VALUES_OR_NULL, &rows, &order, last, run, place, run_length)

INLINE void put(Entry entry, global const bits *src, global void *out, global bits *elements,
                const Rows *rows, const Order *order, bool last, idx run, idx place, idx run_length)
{
    if (last) {
        const Offsets row = locate(&rows->walk, run);
        const idx position = tie_in(entry) ^ order->from_end;
        ((global long *)out)[row.of[DST] + place * rows->step[DST]] = position;
#if OPERANDS > 2
        elements[row.of[VALUES] + place * rows->step[VALUES]] =
            element_of(key_in(entry), order, &src[row.of[SRC] + position * rows->step[SRC]]);
#endif
    } else {
        ((global Entry *)out)[run * run_length + place] = entry;
    }
}

// A GPU cuts a row into chunks of 16 bytes. If it is `packed` they lie as in memory, so the first
// begins this many elements before the row.
INLINE idx skew_of(idx start, bool packed) { return packed ? start % LANES : 0; }

// For a CPU, whose compiler vectorises this but not a search for the position.
INLINE bits least_key(global const bits *src, idx at, idx step, idx count, const Order *order)
{
    bits least = ALL_BITS;
#define LOWER(x) { const bits key = key_of(x, order); least = key < least ? key : least; }
    if (step == 1) for (size_t j = 0; j < count; j++) LOWER((src + at)[j])
    else for (idx j = 0; j < count; j++) LOWER(src[at + j * step])
    return least;
}
