#include "place.cl"

kernel void general(POOLING, Runs runs)
{
    pool_channels(dst, src, positions, &planes, &runs, false);
}
