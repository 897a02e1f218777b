// For GPUs, where order does not matter: updates go straight to dst by atomics.

#include "../include/atomic_updates.cl"

kernel void by_element(SENDING)
{
    SEND_ELEMENTS(global, dst, false, NO_HOT_SLOT);
}

#if FLOAT_SUM && SIZE == 4
kernel void by_pack(SENDING)
{
    send_packs(updates, indices, dst, &batch, &how, start, &width, elements, NO_HOT_SLOT);
}
#endif
