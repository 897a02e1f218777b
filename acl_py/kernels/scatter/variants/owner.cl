// For CPUs: each task owns some of dst's slots, scans all indices, and applies its own in order.

#include "../include/chunks.cl"
#include "affinity.cl"

#define AHEAD 4  // blocks whose memory is asked for before it is needed

// Neighbouring elements have one owner, so that two cores seldom write one cache line.
INLINE uint owner_of(idx target, uint owners)
{
    return (ulong)((uint)(target >> 6) * 0x9e3779b9u) * owners >> 32;
}

INLINE void combine_run(global bits *restrict to, global const bits *restrict from, size_t length)
{
    for (size_t j = 0; j < length; j++) to[j] = combine(to[j], from[j]);
}

// Tasks are owners times strips: a strip is a part of every row, for blocks wide enough to share.
kernel void owner(global const bits *updates, global const void *indices, global bits *dst,
                  Walk batch, idx count, Indexing how, idx dst_start, Walk rows, idx row_count,
                  idx length, idx dst_step, idx updates_step, idx strips, AFFINITY)
{
    TAKE_TASK(task);
    const uint owners = get_global_size(0) / strips, me = task / strips;
    const idx2 strip = share(length, task % strips, strips);
    const idx run = strip.y - strip.x;
    idx to[CHUNK], from[CHUNK];
    for (idx i = 0; i < count;) {
        const Chunk chunk = chunk_at(&batch, i, count);
        i += chunk.count;
        find_chunk(indices, &chunk, &how, dst_start, to);
        uint mine = 0;
        for (idx j = 0; j < chunk.count; j++) {
            const idx target = to[j];
            to[mine] = target + strip.x * dst_step;
            from[mine] = chunk.at.of[UPDATES] + j * chunk.step.of[UPDATES] + strip.x * updates_step;
            mine += (target != STRAY) & (owner_of(target, owners) == me);
        }

        if (length * row_count == 1) {
            for (uint n = 0; n < mine; n++) combine_into(dst + to[n], updates[from[n]]);
            continue;
        }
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
                    combine_into(dst + (d + j * dst_step), updates[u + j * updates_step]);
            }
        }
    }
}
