// OpenCL's vectors of `bits`.

#include "element.cl"

#if SIZE == 1
#define VECTOR_OF(n) uchar##n
#elif SIZE == 2
#define VECTOR_OF(n) ushort##n
#elif SIZE == 4
#define VECTOR_OF(n) uint##n
#else
#define VECTOR_OF(n) ulong##n
#endif

typedef VECTOR_OF(4) bits4;
typedef VECTOR_OF(8) bits8;
typedef VECTOR_OF(16) bits16;
