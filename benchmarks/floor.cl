// The plainest way to move `size` bytes: 16 for each work-item.
__kernel void copy_wide(__global uint4 *restrict dst, __global const uint4 *restrict src,
                        ulong size)
{
    const size_t item = get_global_id(0);
    if (item < size / 16)
        dst[item] = src[item];
    else if (item == size / 16)
        for (size_t at = item * 16; at < size; ++at)
            ((__global uchar *)dst)[at] = ((__global const uchar *)src)[at];
}

// Eight independent chains of STEPS fused multiply-adds for each work-item.
__kernel void fma_loop(__global float *dst, float factor, float term)
{
    float8 x = (float8)(0, 1, 2, 3, 4, 5, 6, 7) + (float)get_global_id(0);
#pragma unroll 32
    for (int step = 0; step < STEPS; ++step)
        x = fma(x, (float8)factor, (float8)term);
    dst[get_global_id(0)] = dot(x.lo, x.hi);
}
