// Every elementary function in one program, since compiling each takes long.

#include "epilogue.cl"
#include "../../../acl_py/kernels/unary/trigonometry.cl"

// As far as 3 ulp off, as a GPU's own may be.
#define ROUGH(value) number_of(bits_of(value) + i % 7 - 3)

kernel void functions(global number *results, global const number *xs, global const number *ys)
{
    const size_t i = get_global_id(0), count = get_global_size(0);
    const number x = xs[i], y = ys[i];
    const number all[] = {
#if CORRECTIONS
        exact_divide(x, y), exact_sqrt(x),
        correct_quotient(ROUGH(x / y), x, y), correct_root(ROUGH(sqrt(x)), x),
#else
        exact_exp(x), exact_expm1(x), exact_log(x), exact_log1p(x), sin_or_cos(x, false, true),
        sin_or_cos(x, true, true), exact_atan(x), exact_tanh(x), exact_erf(x), exact_sigmoid(x),
        exact_silu(x), exact_softplus(x), exact_gelu(x), exact_gelu_tanh(x), exact_pow(x, y),
#endif
    };
    for (int f = 0; f < sizeof(all) / sizeof(number); f++) results[f * count + i] = all[f];
}
