// A work-item reads the taps of one place, for WIDTH elements along an axis that is not resized.

#define OPERANDS 5
#include "pass.cl"

enum { COLUMN = 2, ROW, RUN };  // the walk also counts these

typedef struct { idx size, step[2]; } Across;

INLINE void resample(PASS, Offsets at, Across across, idx column_taps, idx row_taps, bool packed)
{
    const idx skip = run_of(at.of[RUN], across.size).y;
    const idx first_row = column_taps * pass.columns.places + at.of[ROW];
    number total[WIDTH], sum[WIDTH];
    EACH_LANE total[l] = NO_TERMS;
    for (idx j = 0; j < row_taps; j++) {
        const idx row = first_row + j * pass.rows.places;
        const idx line = at.of[SRC] - skip * across.step[SRC] + indices[row] * pass.rows.step[SRC];
        EACH_LANE sum[l] = NO_TERMS;
        for (idx k = 0; k < column_taps; k++) {
            const idx column = k * pass.columns.places + at.of[COLUMN];
            const idx tap = line + indices[column] * pass.columns.step[SRC];
            const number weight = WEIGHT(column);
            if (READS_NUMBERS(pass)) {
                global const number *from = (global const number *)src;
                EACH_LANE sum[l] = add_term(sum[l], weight, from[tap + l * across.step[SRC]]);
            } else {
                const Lanes x = load_lanes(src, tap, across.step[SRC], packed);
                EACH_LANE sum[l] = add_term(sum[l], weight, to_number(x.lane[l]));
            }
        }
        EACH_LANE total[l] = add_term(total[l], WEIGHT(row), sum[l]);
    }
    const idx to = at.of[DST] - skip * across.step[DST];
    if (WRITES_NUMBERS(pass)) {
        EACH_LANE if (l >= skip) ((global number *)dst)[to + l * across.step[DST]] = total[l];
        return;
    }
    Lanes result;
    EACH_LANE result.lane[l] = result_of(total[l]);
    store_lanes(dst, to, across.step[DST], packed, skip, result);
}

// With constant counts the loops unroll, and all loads of a place are in flight together.
INLINE void resample_all(PASS, const Walk *walk, idx count, Across across, bool packed)
{
    const idx columns = TAPS(pass.columns), rows = TAPS(pass.rows);
    FOR_MINE(i, count) {
        const Offsets at = locate(walk, i);
        if (GPU && columns == 2 && rows == 2)
            resample(dst, src, indices, weights, pass, at, across, 2, 2, packed);
        else resample(dst, src, indices, weights, pass, at, across, columns, rows, packed);
    }
}

kernel void elements(PASS, Walk walk, idx count, Across across)
{
    resample_all(dst, src, indices, weights, pass, &walk, count, across, false);
}

#if WIDTH > 1
kernel void packed_elements(PASS, Walk walk, idx count, Across across)
{
    resample_all(dst, src, indices, weights, pass, &walk, count, across, true);
}
#endif
