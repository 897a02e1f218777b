// The arithmetic that every result is built from, done as the kernels do it. probe.py judges it.

#include "math.cl"

kernel void probe(global const bits *operands, global bits *results)
{
    const size_t i = get_global_id(0);
    const number a = to_number(operands[3 * i]), b = to_number(operands[3 * i + 1]);
    const number c = to_number(operands[3 * i + 2]);
    results[5 * i] = to_bits(a + c);
    results[5 * i + 1] = to_bits(a * b);
    results[5 * i + 2] = to_bits(multiply_add(a, b, c));
    results[5 * i + 3] = to_bits(exact_divide(a, b));
    results[5 * i + 4] = to_bits(exact_sqrt(a));
}
