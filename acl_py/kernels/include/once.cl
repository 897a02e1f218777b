// A load of what will not be needed again. With PTX, it is the first to leave the cache.

#include "element.cl"

INLINE bits read_once(global const bits *from)
{
    bits x;
#if PTX >= 70 && SIZE == 8
    asm volatile("ld.global.cs.b64 %0, [%1];" : "=l"(x) : "l"(from));
#elif PTX >= 70 && SIZE == 4
    asm volatile("ld.global.cs.b32 %0, [%1];" : "=r"(x) : "l"(from));
#else
    x = *from;
#endif
    return x;
}
