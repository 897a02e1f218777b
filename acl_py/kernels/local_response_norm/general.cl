// A work-item takes STRIP elements: first their windows, and then, in a loop that a CPU vectorises,
// their powers. The walk's last operand is an element's channel.

#define OPERANDS 3
#include "math.cl"

enum { DST, SRC, CHANNEL };

kernel void general(global bits *restrict dst, global const bits *restrict src, Walk walk,
                    idx count, idx channels, idx step, idx before, idx after, number factor,
                    number beta, number k)
{
    FOR_EACH(strip, (count + STRIP - 1) / STRIP) {
        const idx first = strip * STRIP, length = min((idx)STRIP, count - first);
        number x[STRIP], total[STRIP];
        idx to[STRIP];
        for (int i = 0; i < STRIP; i++) {
            const Offsets at = locate(&walk, first + (i < length ? i : 0));
            const idx own = at.of[CHANNEL], lowest = own > before ? own - before : 0;
            const idx end = own + after < channels ? own + after + 1 : channels;
            number sum = 0;
            IN_ORDER for (idx channel = lowest; channel < end; channel++) {
                const number neighbour = to_number(src[at.of[SRC] + (channel - own) * step]);
                sum += neighbour * neighbour;
            }
            x[i] = to_number(src[at.of[SRC]]), total[i] = sum, to[i] = at.of[DST];
        }
        for (int i = 0; i < STRIP; i++)
            x[i] = exact_divide(x[i], exact_pow(k + factor * total[i], beta));
        FOR_UP_TO(i, length, STRIP) dst[to[i]] = one_nan(to_bits(x[i]));
    }
}
