"""Double-word arithmetic, as in include/math/double_words.cl: a value as a sum of two floats."""

from typing import Any, TypeAlias

import numpy as np

from acl_py.kernels.common import exact

Words: TypeAlias = tuple[exact.Array, exact.Array]


def fma(a: exact.Array, b: Any, c: Any) -> exact.Array:
    """`exact.fma`, in the dtype of `a`."""
    return exact.fma(np.asarray(a), np.asarray(b, a.dtype), np.asarray(c, a.dtype))


def fast_two_sum(x: Any, y: exact.Array) -> Words:
    high = x + y
    return high, y - (high - x)


def two_product(x: exact.Array, y: exact.Array) -> Words:
    return x * y, fma(x, y, -(x * y))


def add(x: Words, y: Words) -> Words:
    high, low = exact.two_sum(x[0], y[0])
    return fast_two_sum(high, low + (x[1] + y[1]))


def scale(x: Words, y: exact.Array) -> Words:
    high, low = two_product(x[0], y)
    return high, fma(x[1], y, low)


def multiply(x: Words, y: Words) -> Words:
    high, low = scale(x, y[0])
    return high, fma(x[0], y[1], low)


def divide(x: Words, y: Words) -> Words:
    inverse = 1 / y[0]
    high = x[0] * inverse
    return high, fma(-high, y[1], fma(-high, y[0], x[0]) + x[1]) * inverse
