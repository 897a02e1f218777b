// Copies of terms from global memory to local memory.

#include "slots.cl"

// With PTX a copy goes on in the background. `end_copies` makes a batch of those that have begun,
// and `await_copies` waits until only that many batches are unfinished.
#if PTX >= 80
#if QUANTIZED  // which outruns the nearest cache
#define CACHING "cg"
#else
#define CACHING "ca"
#endif
#define COPY(how, to, from, nbytes, wanted) asm volatile( \
    "cp.async." how ".shared.global [%0], [%1], %2, %3;" \
    : : "r"((uint)(size_t)(to)), "l"(from), "n"(nbytes), "r"((wanted) ? (uint)(nbytes) : 0))
#define end_copies() asm volatile("cp.async.commit_group;")
#define await_copies(left) asm volatile("cp.async.wait_group %0;" : : "n"(left) : "memory")
#else
#define end_copies()
#define await_copies(left)
#endif

// Each of these stores zeros unless the copy is `wanted`.
INLINE void copy_quad(local Quad *to, global const void *from, bool wanted)
{
#if PTX >= 80
    EACH(i, sizeof(Quad) / 16)
        COPY(CACHING, (local uint4 *)to + i, (global const uint4 *)from + i, 16, wanted);
#else
    Quad quad = {{0}};
    if (wanted) quad = *(global const Quad *)from;
    *to = quad;
#endif
}

INLINE void copy_term(local Slot *to, global const Stored *from, bool wanted)
{
#if PTX >= 80 && SIZE >= 4
    COPY("ca", to, from, SIZE, wanted);
#else
    *to = wanted ? to_number(*from) : 0;
#endif
}
