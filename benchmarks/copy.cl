// The plainest ways to move memory. Sizes are in bytes.

// 16 bytes for each work-item.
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

// A long run for each work-item, which a CPU's compiler vectorises. The runs must divide the size.
__kernel void copy_loop(__global uint *restrict dst, __global const uint *restrict src, ulong size)
{
    const size_t run = size / 4 / get_global_size(0), start = get_global_id(0) * run;
    for (size_t at = start; at < start + run; ++at)
        dst[at] = src[at];
}
