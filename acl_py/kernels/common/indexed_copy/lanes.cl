// An indexed copy for any device.

#include "rows.cl"

// A work-item moves 16 bytes. Its lanes are `per_row` apart, so that neighbours coalesce.
kernel void gather_lanes(OPERAND_ARGUMENTS, Divisor per_row, idx items)
{
    FOR_EACH(item, items) {
        idx number = item;
        const idx first = split(&number, &per_row);
        const Offsets start = locate(&rows, number);
        // A lane beyond the row reads the last column again, so that no load waits on a branch.
#define LANE(l) move_along(start, &row, min(first + (l) * per_row.value, row.length - 1))
        idx target[LANES < BATCH ? BATCH : LANES];
        if (!row.step[INDICES]) {
            const idx shared = find_target(indices, start.of[INDICES], &how, start.of[SRC],
                                           how.dtype, how.components);
            UNROLL for (int l = 0; l < LANES; l++) target[l] = shared;
        } else {
            UNROLL for (int l = 0; l < LANES; l += BATCH) {
                idx at[BATCH];
                UNROLL for (int b = 0; b < BATCH; b++)
                    at[b] = LANE(min(l + b, LANES - 1)).of[INDICES];
                find_targets(indices, at, &how, start.of[SRC], target + l);
            }
        }
        bits value[LANES];
        UNROLL for (int l = 0; l < LANES; l++) {
            const idx from = target[l] + LANE(l).of[SRC] - start.of[SRC];
            value[l] = (bits)0;
            if (target[l] != STRAY) value[l] = src[from];
        }
        UNROLL for (int l = 0; l < LANES; l++)
            if (first + l * per_row.value < row.length) dst[LANE(l).of[DST]] = value[l];
    }
}
