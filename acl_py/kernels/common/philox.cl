// The first 64 bits of Philox4x32-10 (Salmon and others, "Parallel random numbers", 2011).

#include "addressing.cl"

typedef struct { uint key[2], stream[2]; } Words;
#define APPLY_TAKES Words

INLINE ulong apply(ulong a, ulong b, ulong c, Words given)
{
    uint x0 = a, x1 = a >> 32, x2 = given.stream[0], x3 = given.stream[1];
    _Pragma("unroll") for (uint round = 0; round < 10; round++) {
        const ulong first = 0xd2511f53ul * x0, second = 0xcd9e8d57ul * x2;
        x0 = (uint)(second >> 32) ^ x1 ^ (given.key[0] + round * 0x9e3779b9u), x1 = second;
        x2 = (uint)(first >> 32) ^ x3 ^ (given.key[1] + round * 0xbb67ae85u), x3 = first;
    }
    return (ulong)x1 << 32 | x0;
}

#include "elementwise/loops.cl"
