// For GPUs. A work-item takes four columns down BAND rows of dst. It keeps the rows of src that it
// has resampled, since the next row of dst mostly needs them too.

#define OPERANDS 4
#include "pass.cl"
#include "prefetch.cl"

enum { COLUMN = 2, ROW };  // the walk also counts these

#define SIDE (KIND == FLOAT ? 2 : 1)  // the taps along each axis
#define EACH_TAP(k) UNROLL for (int k = 0; k < SIDE; k++)
#define EACH_COLUMN UNROLL for (int c = 0; c < 4; c++)

// With `in_quads`, dst's rows are aligned runs of four.
kernel void bands(PASS, Walk walk, idx count, idx in_quads)
{
    const idx width = pass.columns.places, height = pass.rows.places;
    FOR_EACH(i, count) {
        const Offsets at = locate(&walk, i);
        idx tap[4][SIDE], kept[SIDE];
        number weight[4][SIDE], line[SIDE][4];
        EACH_COLUMN EACH_TAP(k) {
            const idx entry = k * width + (at.of[COLUMN] + c < width ? at.of[COLUMN] + c : 0);
            tap[c][k] = at.of[SRC] + indices[entry] * pass.columns.step[SRC];
            weight[c][k] = WEIGHT(entry);
        }
        // Neighbours share cache lines, so between them they ask for all the band's rows of src.
        const idx soon = (SIDE - 1) * height + min(at.of[ROW] + i % BAND, height - 1);
        PREFETCH(src + (idx)(tap[0][0] + indices[SIDE * width + soon] * pass.rows.step[SRC]));
        EACH_TAP(j) kept[j] = ~(idx)0;
        idx to = at.of[DST];
        for (idx row = at.of[ROW]; row < height && row < at.of[ROW] + BAND; row++) {
            number total[4];
            EACH_COLUMN total[c] = NO_TERMS;
            EACH_TAP(j) {
                const idx entry = SIDE * width + j * height + row, wanted = indices[entry];
                if (wanted == kept[SIDE - 1]) {
                    EACH_COLUMN line[j][c] = line[SIDE - 1][c];
                } else if (wanted != kept[j]) {
                    EACH_COLUMN line[j][c] = NO_TERMS;
                    EACH_COLUMN EACH_TAP(k) line[j][c] = add_term(line[j][c], weight[c][k],
                        to_number(src[tap[c][k] + wanted * pass.rows.step[SRC]]));
                }
                kept[j] = wanted;
                EACH_COLUMN total[c] = add_term(total[c], WEIGHT(entry), line[j][c]);
            }
#define RESULT(c) result_of(total[c])
            if (in_quads)
                *(global bits4 *)(dst + to) = (bits4)(RESULT(0), RESULT(1), RESULT(2), RESULT(3));
            else EACH_COLUMN if (at.of[COLUMN] + c < width)
                dst[to + c * pass.columns.step[DST]] = RESULT(c);
            to += pass.rows.step[DST];
        }
    }
}
