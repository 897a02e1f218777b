// A shuffle for a CPU, as a copy over (dst, src). The walk's two innermost axes make a plane, which
// nested loops move. Planes lie in stacks along a third axis, and only a stack needs locating.

#include "vectors.cl"
#include "affinity.cl"

typedef struct { idx size, dst, src; } Axis;

// In the order of planes.py's `_Pattern`.
enum { STRIDED, ROWS, INTERLEAVE, DEINTERLEAVE };

#define BLOCK 32  // the side of a square of a strided plane that stays in the first-level cache

// These loops are short, and their bodies are vectors already.
#define PLAIN _Pragma("clang loop unroll(disable) vectorize(disable)")

// Covers `count >= step` in whole steps. The last one overlaps its neighbour, and is not a tail of
// single elements.
#define IN_STEPS(i, count, step, body) { \
    PLAIN for (idx i = 0; i < (count) - (step); i += (step)) body \
    { const idx i = (count) - (step); body } \
}

// A caller that knows that two chunks cover a row says so, and has no inner loop.
#define COPY_ROWS(bytes, in_two) { \
    typedef struct { uchar byte[bytes]; } Chunk; \
    const idx step = (bytes) / SIZE, last = across.size - step; \
    PLAIN for (idx y = down.size; y; y--, dst += (long)down.dst, src += (long)down.src) { \
        PLAIN for (idx x = 0; x < (in_two ? step : last); x += step) \
            *(global Chunk *)(dst + x) = *(global const Chunk *)(src + x); \
        *(global Chunk *)(dst + last) = *(global const Chunk *)(src + last); \
    } \
}

// Vectors at any alignment.
typedef struct __attribute__((packed)) { bits4 v; } Four;
typedef struct __attribute__((packed)) { bits8 v; } Eight;
typedef struct __attribute__((packed)) { bits16 v; } Sixteen;
#define AT(type, pointer) ((global type *)(pointer))->v

INLINE void interleave(global const bits *restrict src, global bits *restrict dst, idx length,
                       idx groups, long pitch)
{
    bits16 v;
    if (groups == 2) IN_STEPS(i, length, 8, {
        v.even = AT(Eight, src + i);
        v.odd = AT(Eight, src + pitch + i);
        AT(Sixteen, dst + 2 * i) = v;
    }) else IN_STEPS(i, length, 4, {
        v.s048c = AT(Four, src + i);
        v.s159d = AT(Four, src + pitch + i);
        v.s26ae = AT(Four, src + 2 * pitch + i);
        v.s37bf = AT(Four, src + 3 * pitch + i);
        AT(Sixteen, dst + 4 * i) = v;
    })
}

INLINE void deinterleave(global const bits *restrict src, global bits *restrict dst, idx length,
                         idx members, long pitch)
{
    if (members == 2) IN_STEPS(i, length, 8, {
        const bits16 v = AT(Sixteen, src + 2 * i);
        AT(Eight, dst + i) = v.even;
        AT(Eight, dst + pitch + i) = v.odd;
    }) else IN_STEPS(i, length, 4, {
        const bits16 v = AT(Sixteen, src + 4 * i);
        AT(Four, dst + i) = v.s048c;
        AT(Four, dst + pitch + i) = v.s159d;
        AT(Four, dst + 2 * pitch + i) = v.s26ae;
        AT(Four, dst + 3 * pitch + i) = v.s37bf;
    })
}

INLINE void strided(global const bits *restrict src, global bits *restrict dst, Axis outer,
                    Axis inner)
{
    for (idx top = 0; top < outer.size; top += BLOCK)
        for (idx left = 0; left < inner.size; left += BLOCK) {
            const idx right = left + BLOCK < inner.size ? left + BLOCK : inner.size;
            PLAIN for (idx y = top; y < outer.size && y < top + BLOCK; y++)
                for (idx x = left; x < right; x++)
                    dst[y * outer.dst + x * inner.dst] = src[y * outer.src + x * inner.src];
        }
}

// `walk` goes to each stack. The tasks share the planes, or with `cut`, the longer side of each.
kernel void planes(global const bits *from, global bits *to, Walk walk, idx count, Axis deep,
                   Axis down, Axis across, idx pattern, idx cut, AFFINITY)
{
    TAKE_TASK(task);
    const idx tasks = get_global_size(0);
    const idx2 mine = cut ? (idx2)(0, count) : share(count, task, tasks);
    if (cut) {
        const bool tall = down.size > across.size;
        const Axis side = tall ? down : across;
        const idx2 part = share(side.size, task, tasks);
        if (tall) down.size = part.y - part.x;
        else across.size = part.y - part.x;
        to += (long)(part.x * side.dst);
        from += (long)(part.x * side.src);
    }
#define EACH_PLANE(body) \
    for (idx stack = mine.x / deep.size; stack * deep.size < mine.y; stack++) { \
        const idx base = stack * deep.size, first = mine.x > base ? mine.x - base : 0; \
        const idx end = mine.y - base < deep.size ? mine.y - base : deep.size; \
        const Offsets at = locate(&walk, stack); \
        global const bits *next_src = from + (long)(at.of[1] + first * deep.src); \
        global bits *next_dst = to + (long)(at.of[0] + first * deep.dst); \
        PLAIN for (idx left = end - first; left; left--) { \
            global const bits *src = next_src; \
            global bits *dst = next_dst; \
            next_src += (long)deep.src, next_dst += (long)deep.dst; \
            body; \
        } \
    }
    const idx row_bytes = pattern == ROWS ? across.size * SIZE : 0;
    if (pattern == INTERLEAVE && down.size >= 8)
        EACH_PLANE(interleave(src, dst, down.size, across.size, across.src))
    else if (pattern == DEINTERLEAVE && across.size >= 8)
        EACH_PLANE(deinterleave(src, dst, across.size, down.size, down.dst))
    else if (row_bytes > 64) EACH_PLANE(COPY_ROWS(64, false))
    else if (row_bytes >= 32) EACH_PLANE(COPY_ROWS(32, true))
    else if (row_bytes >= 16) EACH_PLANE(COPY_ROWS(16, true))
    else if (row_bytes >= 8) EACH_PLANE(COPY_ROWS(8, true))
#if SIZE <= 2
    else if (row_bytes >= 4) EACH_PLANE(COPY_ROWS(4, true))
#endif
    else if (across.size < 8 && down.size > across.size) EACH_PLANE(strided(src, dst, across, down))
    else EACH_PLANE(strided(src, dst, down, across))
}
