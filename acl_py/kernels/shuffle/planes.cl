// A shuffle for a CPU, as a copy over (dst, src). The walk's two innermost axes make a plane, which
// nested loops move, and nothing is divided after a task's first plane.

#include "vectors.cl"

typedef struct { idx size, dst, src; } Axis;

// In the order of variants.py's `_Pattern`.
enum { STRIDED, ROWS, INTERLEAVE, SEPARATE };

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
    PLAIN for (idx y = 0; y < down.size; y++, dst += (long)down.dst, src += (long)down.src) { \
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

INLINE void separate(global const bits *restrict src, global bits *restrict dst, idx length,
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

// Steps `at` on to the walk's next offsets. `along` counts through its inner axes.
INLINE void advance(const Walk *walk, idx along[MAX_INNER_AXES], Offsets *at)
{
    PLAIN for (int a = 0; a < walk->inner_axes; a++) {
        const bool carries = ++along[a] == walk->inner[a].size.value;
        for (int o = 0; o < OPERANDS; o++) at->of[o] += walk->inner[a].stride[o];
        if (!carries) return;
        for (int o = 0; o < OPERANDS; o++) at->of[o] -= along[a] * walk->inner[a].stride[o];
        along[a] = 0;
    }
    for (int o = 0; o < OPERANDS; o++) at->of[o] += walk->outer_stride[o];
}

// `walk` goes to each plane. The tasks share the planes, or with `cut`, the longer side of each.
kernel void planes(global const bits *from, global bits *to, Walk walk, idx count, Axis down,
                   Axis across, idx pattern, idx cut)
{
    const idx task = get_global_id(0), tasks = get_global_size(0);
    const idx2 mine = cut ? (idx2)(0, count) : share(count, task, tasks);
    Offsets at = locate(&walk, mine.x);
    idx along[MAX_INNER_AXES], rest = mine.x;
    for (int a = 0; a < walk.inner_axes; a++) along[a] = split(&rest, &walk.inner[a].size);
    if (cut) {
        const bool tall = down.size > across.size;
        const Axis side = tall ? down : across;
        const idx2 part = share(side.size, task, tasks);
        if (tall) down.size = part.y - part.x;
        else across.size = part.y - part.x;
        at.of[0] += part.x * side.dst;
        at.of[1] += part.x * side.src;
    }
#define EACH_PLANE(body) \
    PLAIN for (idx i = mine.x; i < mine.y; i++, advance(&walk, along, &at)) { \
        global const bits *src = from + at.of[1]; \
        global bits *dst = to + at.of[0]; \
        body; \
    }
    const idx row_bytes = pattern == ROWS ? across.size * SIZE : 0;
    if (pattern == INTERLEAVE && down.size >= 8)
        EACH_PLANE(interleave(src, dst, down.size, across.size, across.src))
    else if (pattern == SEPARATE && across.size >= 8)
        EACH_PLANE(separate(src, dst, across.size, down.size, down.dst))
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
