// For CPUs: each task owns some of dst's slots, scans all the indices, and applies its own in order.

#include "reduce.cl"
#include "indices.cl"

#define CHUNK 256  // indices that are resolved before any is applied
#define AHEAD 4    // blocks whose memory is asked for before it is needed

#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && !SIMULATOR
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address)
#endif

// Neighbouring elements have one owner, so that two cores seldom write one cache line.
INLINE uint owner_of(idx target, uint owners)
{
    return mul_hi((uint)(target >> 6) * 0x9e3779b9u, owners);
}

INLINE void combine_run(global bits *restrict to, global const bits *restrict from, idx length)
{
    for (idx j = 0; j < length; j++) to[j] = combine(to[j], from[j]);
}

// Tasks are owners times strips: a strip is a part of every row, for blocks wide enough to share.
kernel void own(global const bits *updates, global const void *indices, global bits *dst,
                Walk batch, idx count, Indexing how, idx dst_start, Walk rows, idx row_count,
                idx length, idx dst_step, idx updates_step, idx strips)
{
    const uint owners = get_global_size(0) / strips, me = get_global_id(0) / strips;
    const idx2 strip = share(length, get_global_id(0) % strips, strips);
    idx to[CHUNK], from[CHUNK];
    for (idx first = 0; first < count; first += CHUNK) {
        const idx end = min(count, first + CHUNK);
        uint mine = 0;
#define COLLECT(dtype, components) \
    for (idx i = first; i < end; i++) { \
        const Offsets at = locate(&batch, i); \
        const idx target = find_target(indices, at.of[INDICES], &how, dst_start, dtype, components); \
        to[mine] = target + strip.x * dst_step; \
        from[mine] = at.of[UPDATES] + strip.x * updates_step; \
        mine += (target != STRAY) & (owner_of(target, owners) == me); \
    }
        SPECIALISE(how, COLLECT)

        if (length * row_count == 1) {
            for (uint n = 0; n < mine; n++) dst[to[n]] = combine(dst[to[n]], updates[from[n]]);
            continue;
        }
        const idx run = strip.y - strip.x;
        for (uint n = 0; n < mine; n++) {
            if (n + AHEAD < mine)
                for (idx j = 0; j < min(run, (idx)(512 / SIZE)); j += 64 / SIZE) {
                    PREFETCH(dst + to[n + AHEAD] + j);
                    PREFETCH(updates + from[n + AHEAD] + j);
                }
            for (idx row = 0; row < row_count; row++) {
                const Offsets within = locate(&rows, row);
                const idx d = to[n] + within.of[DST], u = from[n] + within.of[UPDATES];
                if (dst_step == 1 && updates_step == 1) combine_run(dst + d, updates + u, run);
                else for (idx j = 0; j < run; j++)
                    dst[d + j * dst_step] = combine(dst[d + j * dst_step], updates[u + j * updates_step]);
            }
        }
    }
}
