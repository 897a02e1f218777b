// For GPUs: a work-group holds some lines of dst in local memory, and takes their updates a batch
// at a time. In each round, every element takes the first of the updates that still wait for it.

#define OPERANDS 3
#include "../../scatter/include/reduce.cl"
#include "indices.cl"

#define GROUP 256
#define AT_ONCE (GROUP * BATCH)
#define ROUNDS 8  // after which the updates that still wait collide too often to be worth more
#define DONE USHRT_MAX

enum { OF_UPDATES, OF_INDICES, OF_DST };

// Numbers the elements of a tile's lines as they lie in memory: along each line, or `across` them.
INLINE idx2 line_and_place(idx number, const Divisor *length, const Divisor *lines, bool across)
{
    const idx remainder = split(&number, across ? lines : length);
    return across ? (idx2)(remainder, number) : (idx2)(number, remainder);
}

FOR_GPUS kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void apply_tiles(global const bits *restrict updates, global const void *restrict indices,
                 global bits *restrict dst, Walk lines, idx count, Indexing how, Divisor length,
                 idx updates_step, idx indices_step, Divisor size, idx dst_step, Divisor per_tile,
                 idx across, local bits *tile, local uint *claims)
{
    local bits waiting_value[AT_ONCE];
    local ushort waiting_slot[AT_ONCE];
    local uint unfinished;  // the last round that left an update waiting
    const uint me = get_local_id(0), slots = per_tile.value * size.value;
    for (idx first_line = get_group_id(0) * per_tile.value; first_line < count;
         first_line += get_num_groups(0) * per_tile.value) {
        const idx lines_here = min(per_tile.value, count - first_line);
#define PLACE_OF(at) (locate(&lines, first_line + (at).x).of[OF_DST] + (at).y * dst_step)
        for (uint first = me; first < slots; first += AT_ONCE) {
            bits old[BATCH];
            UNROLL for (int b = 0; b < BATCH; b++) {
                const idx2 at = line_and_place(first + b * GROUP, &size, &per_tile, across);
                const idx place = PLACE_OF(at);
                old[b] = at.x < lines_here && at.y < size.value ? dst[place] : 0;
            }
            UNROLL for (int b = 0; b < BATCH; b++) {
                const uint slot = first + b * GROUP;
                if (slot < slots) tile[slot] = old[b], claims[slot] = 0;
            }
        }
        if (me == 0) unfinished = 0;
        uint round = 0;
        for (uint first = 0; first < per_tile.value * length.value; first += AT_ONCE) {
            idx from[BATCH], slot[BATCH], line[BATCH];
            bits value[BATCH];
            UNROLL for (int b = 0; b < BATCH; b++) {
                const idx2 at = line_and_place(first + b * GROUP + me, &length, &per_tile, across);
                const bool real = at.x < lines_here && at.y < length.value;
                const Offsets start = locate(&lines, first_line + (real ? at.x : 0));
                const idx place = real ? at.y : 0;
                line[b] = real ? at.x : STRAY;
                from[b] = start.of[OF_INDICES] + place * indices_step;
                value[b] = updates[start.of[OF_UPDATES] + place * updates_step];
            }
            find_targets(indices, from, &how, 0, slot);
            UNROLL for (int b = 0; b < BATCH; b++) {
                const bool skipped = line[b] == STRAY || slot[b] == STRAY;
                slot[b] = skipped ? DONE : slot[b] + line[b] * (across ? 1 : size.value);
            }
            barrier(CLK_LOCAL_MEM_FENCE);

            // A later round's claims are higher, so none need clearing. With UPDATE only the last
            // update counts, and one round finds it.
#define CLAIM(b) (round * AT_ONCE + ((b * GROUP + me) ^ (REDUCTION == UPDATE ? 0 : AT_ONCE - 1)))
            const uint last_round = round + ROUNDS;
            do {
                round++;
                // A stale read only costs an atomic. A simulator would report it as a race.
                UNROLL for (int n = 0; n < BATCH; n++) {
                    const int b = REDUCTION == UPDATE ? BATCH - 1 - n : n;  // highest claim first
                    if (slot[b] != DONE && (SIMULATOR || claims[slot[b]] < CLAIM(b)))
                        atomic_max(&claims[slot[b]], CLAIM(b));
                }
                barrier(CLK_LOCAL_MEM_FENCE);
                bool waits = false;
                UNROLL for (int b = 0; b < BATCH; b++) {
                    if (slot[b] != DONE && claims[slot[b]] == CLAIM(b)) {
                        tile[slot[b]] = combine(tile[slot[b]], value[b]);
                        slot[b] = DONE;
                    }
                    waits |= REDUCTION != UPDATE && slot[b] != DONE;
                }
                if (waits) unfinished = round;
                barrier(CLK_LOCAL_MEM_FENCE);
            } while (unfinished == round && round < last_round);

#if REDUCTION != UPDATE
            const bool contended = unfinished == round;
            if (contended) {
                UNROLL for (int b = 0; b < BATCH; b++) {
                    waiting_slot[b * GROUP + me] = slot[b];
                    waiting_value[b * GROUP + me] = value[b];
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            if (contended && me == 0) {
                uint held_slot = 0;
                bits held = tile[0];
                for (uint i = 0; i < AT_ONCE; i += 8) {
                    uint next[8];
                    bits update[8];
                    bool all_held = true;
                    UNROLL for (int n = 0; n < 8; n++) {
                        next[n] = waiting_slot[i + n], update[n] = waiting_value[i + n];
                        all_held &= next[n] == held_slot;
                    }
                    if (all_held) {
                        UNROLL for (int n = 0; n < 8; n++) held = add_to_tally(held, update[n]);
                        held = end_tally(held);
                        continue;
                    }
                    UNROLL for (int n = 0; n < 8; n++) {
                        if (next[n] == DONE) continue;
                        if (next[n] != held_slot)
                            tile[held_slot] = held, held = tile[held_slot = next[n]];
                        held = combine(held, update[n]);
                    }
                }
                tile[held_slot] = held;
            }
#endif
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint slot = me; slot < slots; slot += GROUP) {
            const idx2 at = line_and_place(slot, &size, &per_tile, across);
            if (at.x < lines_here) dst[PLACE_OF(at)] = tile[slot];
        }
    }
}
