// sweep.py defines TRUTHS, a `case` for each function.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void fill(global uint *inputs, uint first, uint step)
{
    inputs[get_global_id(0)] = (first + (uint)get_global_id(0)) * step;
}

static double truth(int function, double x)
{
    const double finite = x < -DBL_MAX ? -DBL_MAX : x;  // so that a product has its limit
    switch (function) { TRUTHS }
    return NAN;
}

// Infinity counts as 2^128. A stray NaN, or a zero of the wrong sign, is infinitely wrong.
static double ulps(double got, double wanted)
{
    if (isnan(got) || isnan(wanted)) return isnan(got) && isnan(wanted) ? 0 : INFINITY;
    if (got == 0 && signbit(got) != signbit(wanted)) return INFINITY;
    got = clamp(got, -0x1p128, 0x1p128), wanted = clamp(wanted, -0x1p128, 0x1p128);
    return ldexp(fabs(got - wanted), 23 - clamp(ilogb(wanted), -126, 127));
}

// Each work-item keeps the worst that it has seen, as (error, input).
kernel void compare(global double2 *worst, global const float *inputs, global const float *results,
                    uint count, int function)
{
    double2 mine = worst[get_global_id(0)];
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        const double error = ulps(results[i], truth(function, inputs[i]));
        if (error > mine.x) mine = (double2)(error, (double)inputs[i]);
    }
    worst[get_global_id(0)] = mine;
}
