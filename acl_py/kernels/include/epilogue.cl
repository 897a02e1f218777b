// The last step of a kernel that computes: `finish` turns a result into the bits to store.
// common/epilogue.py gives ACTIVATION and packs the struct.

#include "math.cl"

#define IDENTITY 1
#define RELU 2
#define CLIP 3
#define LEAKY_RELU 4
#define HARDSIGMOID 5
#define HARDSWISH 6
#define ELU 7
#define SIGMOID 8
#define SILU 9
#define SOFTPLUS 10
#define GELU 11
#define GELU_TANH 12

typedef struct { number alpha, beta; } Epilogue;

#if KIND == FLOAT
#include "math/sigmoids.cl"

INLINE number activate(number x, const Epilogue *how)
{
#if ACTIVATION == RELU
    return positive_part(x);
#elif ACTIVATION == CLIP
    return minimum(maximum(x, how->alpha), how->beta);
#elif ACTIVATION == LEAKY_RELU
    const number below = how->alpha * x;
    return x < 0 ? below : x;
#elif ACTIVATION == HARDSIGMOID
    return capped(positive_part(how->alpha * x + how->beta), 1);
#elif ACTIVATION == HARDSWISH
    return x <= -3 ? -0.0f : x * (capped(x + 3, 6) * SIXTH[0]);
#elif ACTIVATION == ELU
    const number below = how->alpha * exact_expm1(x);
    return x < 0 ? below : x;
#elif ACTIVATION == SIGMOID
    return exact_sigmoid(x);
#elif ACTIVATION == SILU
    return exact_silu(x);
#elif ACTIVATION == SOFTPLUS
    return exact_softplus(x);
#elif ACTIVATION == GELU
    return exact_gelu(x);
#elif ACTIVATION == GELU_TANH
    return exact_gelu_tanh(x);
#else
    return x;
#endif
}

INLINE bits finish(number x, const Epilogue *how)
{
    bits result = to_bits(x);
    if (ACTIVATION != IDENTITY) result = to_bits(activate(to_number(result), how));
    return one_nan(result);
}
#else
INLINE bits finish(number x, const Epilogue *how) { return to_bits(x); }
#endif
