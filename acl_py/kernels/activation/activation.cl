// Floats take epilogue.cl's ACTIVATION. Integers are clipped between two `ordered` bounds.

#include "epilogue.cl"

#define APPLY_TAKES Epilogue
#define LONG_CHAIN (ACTIVATION >= ELU)

INLINE ulong apply(ulong a, ulong b, ulong c, Epilogue how)
{
#if KIND == FLOAT
    return one_nan(to_bits(activate(to_number(a), &how)));
#else
    const bits low = how.alpha, high = how.beta, raised = ordered(a) < low ? low : ordered(a);
    return ordered(raised > high ? high : raised);
#endif
}

#include "elementwise/loops.cl"
