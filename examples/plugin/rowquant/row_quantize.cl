#define OPERANDS 3
#include "math.cl"
#include "saturation.cl"

enum { SRC, CODES, SCALES };

// `rows` visits the start of each row, in every operand.
kernel void quantize_rows(global const bits *src, global char *codes, global bits *scales,
                          Walk rows, idx count, idx length, idx src_step, idx codes_step, int limit)
{
    FOR_EACH(row, count) {
        const Offsets at = locate(&rows, row);
        bits peak = 0;  // magnitudes compare as their bits do, with NaN above all
        for (idx i = 0; i < length; i++)
            peak = max(peak, src[at.of[SRC] + i * src_step] & ~SIGN_BIT);
        const number scale = exact_divide(to_number(peak), limit);
        scales[at.of[SCALES]] = one_nan(to_bits(scale));
        for (idx i = 0; i < length; i++) {
            const number ratio = exact_divide(to_number(src[at.of[SRC] + i * src_step]), scale);
            codes[at.of[CODES] + i * codes_step] = round_saturated(ratio, 0, -limit, limit);
        }
    }
}
