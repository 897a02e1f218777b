// Clears scratch memory. NVIDIA's clEnqueueFillBuffer takes several times as long as a launch.

#include "addressing.cl"

kernel void zero(global uint4 *scratch, idx count)
{
    FOR_EACH(i, count) scratch[i] = 0;
}
