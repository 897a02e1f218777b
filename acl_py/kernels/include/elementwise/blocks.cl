// The loop for CPUs. A task takes a run of blocks, each small enough for its cache. An input that
// is not contiguous along a block's rows is first copied so that it is, which leaves the compiler
// one plain loop to vectorise.

#include "affinity.cl"

#define ONCE _Pragma("clang loop unroll(disable) vectorize(disable)")

// An operator sets LONG_CHAIN if each step of a long `apply` waits for the last. Several vectors
// must then be in flight to keep the core busy. With IN_PLACE, dst may be one of the inputs.
#if LONG_CHAIN
#define INTERLEAVED _Pragma("clang loop interleave_count(4)")
#else
#define INTERLEAVED
#endif
#if IN_PLACE
#define LINE INTERLEAVED _Pragma("clang loop vectorize(assume_safety)")
#define APART
#else
#define LINE INTERLEAVED
#define APART restrict
#endif

#include "halves.cl"

INLINE void apply_line(global uchar *APART dst, Source APART a, Source APART b, Source APART c,
                       idx length AND_PARAMETERS)
{
    // An operator whose slow path would stop this from being vectorised defines APPLY_USUAL(a, b),
    // which lacks that path, and IS_UNUSUAL(a, b).
#ifdef APPLY_USUAL
#define ON_INPUTS(macro) macro(load(a, i, SIZE_1), INPUTS > 1 ? load(b, i, SIZE_2) : 0)
#define APPLY_ANY(x, y) apply(x, y, 0)
    uint unusual = 0;
#if IN_PLACE  // an input that is overwritten cannot be gone through again
    if (dst == a || dst == b) for (idx i = 0; i < length; i++) unusual |= ON_INPUTS(IS_UNUSUAL);
#endif
    const bool is_skipped = unusual;
    if (!is_skipped) LINE for (idx i = 0; i < length; i++) {
        unusual |= ON_INPUTS(IS_UNUSUAL);
        store(dst, i, SIZE_0, ON_INPUTS(APPLY_USUAL));
    }
    if (unusual) ONCE for (idx i = 0; i < length; i++)
        if (is_skipped || ON_INPUTS(IS_UNUSUAL)) store(dst, i, SIZE_0, ON_INPUTS(APPLY_ANY));
#else
    LINE for (idx i = apply_to_halves(dst, a, b, length); i < length; i++) {
        const ulong x = INPUTS > 0 ? load(a, i, SIZE_1) : 0;
        const ulong y = INPUTS > 1 ? load(b, i, SIZE_2) : 0;
        store(dst, i, SIZE_0, apply(x, y, INPUTS > 2 ? load(c, i, SIZE_3) : 0 AND_ARGUMENTS));
    }
#endif
}

// Transposes 8 by 8 elements. Deinterleaving them into evens and odds three times does that.
#define TRANSPOSE(T)                                                                            \
    {                                                                                           \
        typedef T##8 __attribute__((aligned(sizeof(T)))) Eight;                                 \
        T##8 v[32];                                                                             \
        _Pragma("unroll") for (int k = 0; k < 8; k++)                                           \
            v[k] = *(global const Eight *)((global const T *)from + (idx)(at + k * step));      \
        _Pragma("unroll") for (int k = 0; k < 12; k++) {                                        \
            const int first = k / 4 * 8, pair = first + k % 4 * 2;                              \
            v[first + 8 + k % 4] = (T##8)(v[pair].even, v[pair + 1].even);                      \
            v[first + 12 + k % 4] = (T##8)(v[pair].odd, v[pair + 1].odd);                       \
        }                                                                                       \
        _Pragma("unroll") for (int k = 0; k < 8; k++)                                           \
            *(global Eight *)((global T *)to + place + k * width) = v[24 + k];                  \
    }

INLINE void transpose(global uchar *to, idx place, idx width, Source from, idx at, idx step,
                      int size)
{
    if (size == 1) TRANSPOSE(uchar)
    else if (size == 2) TRANSPOSE(ushort)
    else if (size == 4) TRANSPOSE(uint)
    else TRANSPOSE(ulong)
}

// Copies a block of an input into rows that follow one another.
INLINE void stage(global uchar *restrict to, Source restrict from, idx at, idx step, idx pitch,
                  idx width, idx height, int size)
{
    if (pitch == 1 && step && width >= 8 && height >= 8) {
        // The last square of each direction overlaps the one before it.
        ONCE for (idx i = 0; i < width; i += 8) {
            ONCE for (idx r = 0; r < height; r += 8) {
                const idx column = i + 8 < width ? i : width - 8;
                const idx row = r + 8 < height ? r : height - 8;
                transpose(to, row * width + column, width, from, at + row + column * step, step,
                          size);
            }
        }
        return;
    }
    ONCE for (idx r = 0; r < height; r++, at += pitch, to += width * size) {
        if (step == 0) {
            const ulong value = load(from, at, size);
            _Pragma("clang loop unroll(disable)")
            for (idx i = 0; i < width; i++) store(to, i, size, value);
        } else {
            ONCE for (idx i = 0; i < width; i++)
                store(to, i, size, load(from, at + i * step, size));
        }
    }
}

// `staged` has a bit for each operand that goes through the task's part of `room`, in which each
// operand has `slot` bytes. With `joined`, a block's rows then follow one another in all operands.
kernel void blocks(BUFFERS, Planes planes, Divisor across, Divisor down, idx block_width,
                   idx block_height, idx count, global uchar *room, idx slot, idx staged,
                   idx joined, AFFINITY)
{
    TAKE_TASK(task);
    const idx2 mine = share(count, task, get_global_size(0));
    room += task * OPERANDS * slot;
    idx held[OPERANDS], held_width = 0, held_height = 0;
    ONCE for (idx block = mine.x; block < mine.y; block++) {
        idx plane = block;
        const idx column = split(&plane, &across) * block_width;
        const idx top = split(&plane, &down) * block_height;
        const idx width = min(block_width, planes.width - column);
        const idx height = min(block_height, planes.height - top);
        const Offsets at = place(&planes, plane, top, column);

        Source in[4] = {0};
        long pitch[4] = {0};
        FOR_INPUTS(o) {
            in[o] = SOURCE(o) + at.of[o] * SIZE_OF(o);
            pitch[o] = planes.pitch[o] * SIZE_OF(o);
            if (!(staged >> o & 1)) continue;
            // A broadcast input is often the same as for the last block.
            if (width != held_width || height != held_height || at.of[o] != held[o])
                stage(room + o * slot, SOURCE(o), at.of[o], planes.step[o], planes.pitch[o], width,
                      height, SIZE_OF(o));
            held[o] = at.of[o], in[o] = room + o * slot, pitch[o] = width * SIZE_OF(o);
        }
        held_width = width, held_height = height;

        const idx length = joined ? width * height : width;
        ONCE for (idx r = 0; r < (joined ? 1 : height); r++) {
            const idx first = at.of[0] + r * planes.pitch[0];
#if FILLS  // an operator of one input sets this if that is often a single element
            if (!planes.step[1] && !planes.pitch[1] && !(staged & 1)) {
                const ulong value = apply(load(in[1], 0, SIZE_1), 0, 0);
                for (idx i = 0; i < length; i++) store(dst, first + i, SIZE_0, value);
                continue;
            }
#endif
            apply_line(staged & 1 ? room : dst + first * SIZE_0, in[1], in[2], in[3],
                       length AND_ARGUMENTS);
            if (staged & 1) ONCE for (idx i = 0; i < length; i++)
                store(dst, first + i * planes.step[0], SIZE_0, load(room, i, SIZE_0));
            FOR_INPUTS(o) in[o] += pitch[o];
        }
    }
}
