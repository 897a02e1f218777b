// The last step of quantisation. common/saturation.py has its reference.

#include "addressing.cl"

// `rint(x) + zero_point`, held between two bounds that have at most 16 bits. NaN counts as 0.
INLINE int round_saturated(float x, int zero_point, int lowest, int highest)
{
    const float low = lowest - zero_point, high = highest - zero_point;
    const float raised = x < low ? low : x, held = raised > high ? high : raised;
    // Floats near this one count by ones, so the addition rounds, with ties to even.
    const float shift = 0x1.8p23f;
    return (x == x ? as_int(held + shift) - as_int(shift) : 0) + zero_point;
}
