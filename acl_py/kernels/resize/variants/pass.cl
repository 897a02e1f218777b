// What Resize's variants share. passes.py packs the structs. Nearest moves bits, so KIND is FLOAT
// only for linear and cubic. prepare.cl writes the indices and the weights.

#include "strided.cl"
#include "arithmetic.cl"

enum { DST, SRC };

typedef struct { idx places, step[2], taps; } Side;

// Between two passes elements are `number`s, which for float16 are wider than `bits`.
typedef struct { Side columns, rows; idx reads_numbers, writes_numbers; } Pass;

#define PASS global bits *restrict dst, global const bits *restrict src, \
    global const uint *restrict indices, global const number *restrict weights, Pass pass

#if KIND == FLOAT
#define NO_TERMS ((number)-0.0f)  // adding it changes nothing, not even -0
#define TAPS(side) (side).taps
#define WEIGHT(entry) weights[entry]
#define READS_NUMBERS(pass) (SIZE == 2 && (pass).reads_numbers)
#define WRITES_NUMBERS(pass) (SIZE == 2 && (pass).writes_numbers)
INLINE number add_term(number sum, number weight, number x) { return sum + weight * x; }
INLINE bits result_of(number sum) { return one_nan(to_bits(sum)); }
#else
#define NO_TERMS 0
#define TAPS(side) 1  // Intel's compiler miscounts a loop of which only the last step matters
#define WEIGHT(entry) 0
#define READS_NUMBERS(pass) false
#define WRITES_NUMBERS(pass) false
INLINE number add_term(number sum, number weight, number x) { return x; }
#define result_of to_bits
#endif
