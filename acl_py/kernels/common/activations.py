"""The definitions of the activations, in float32 and float64, which include/epilogue.cl follows."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from acl_py.kernels.common import double_words as words
from acl_py.kernels.common.double_words import Words, fma
from acl_py.kernels.common.elementary import (
    by_width,
    constant,
    exp,
    exp_of_words,
    expm1,
    log1p,
    polynomial,
)
from acl_py.kernels.common.exact import Array

Activation: TypeAlias = Literal[
    "relu",
    "clip",
    "leaky_relu",
    "hardsigmoid",
    "hardswish",
    "elu",
    "sigmoid",
    "silu",
    "softplus",
    "gelu",
    "gelu_tanh",
]
NEED_MATH = ("elu", "sigmoid", "silu", "softplus", "gelu", "gelu_tanh")
# alpha and beta, where they are not given.
DEFAULTS = {
    "clip": (-np.inf, np.inf),
    "leaky_relu": (0.01, 0.0),
    "hardsigmoid": (1 / 6, 0.5),
    "elu": (1.0, 0.0),
}


def _maximum(x: Any, y: Any) -> Any:
    return np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y))


def _clip(x: Array, low: Any, high: Any) -> Any:
    return -_maximum(-_maximum(x, x.dtype.type(low)), -x.dtype.type(high))


def _shrink(x: Array, exponent: Array) -> Any:
    return np.ldexp(x, np.nan_to_num(exponent).astype(np.int32))


def _times_sigmoid(factor: Array, size: Words, negative: Array) -> Array:
    """`factor * sigmoid(z)`, given the size and the sign of z."""
    k, head, tail = exp_of_words((-size[0], -size[1]))
    excess, scale = head + tail, _shrink(np.ones_like(factor), np.maximum(k, -60))
    ratio = fma(factor, np.where(negative, excess, 0), factor) / fma(1 + excess, scale, 1)
    return np.where(negative, _shrink(ratio, k), ratio)


def _sigmoid(x: Array) -> Array:
    size = np.minimum(abs(x), by_width(x, 112, 760))
    return _times_sigmoid(np.ones_like(x), (size, np.zeros_like(x)), x < 0)


def _silu(x: Array) -> Array:
    return _gated(x, by_width(x, 112, 760), lambda size: (size, np.zeros_like(size)))


def _gated(x: Array, limit: float, gate: Callable[[Array], Words]) -> Array:
    """`x * sigmoid(gate(x))` for an odd gate, which is saturated from `limit` on."""
    size = np.minimum(abs(x), limit)
    return np.where(x > size, x, np.copysign(_times_sigmoid(size, gate(size), x < 0), x))


def _cubic(x: Array) -> Words:
    linear, cubic = constant("GELU_LINEAR", x), constant("GELU_CUBIC", x)
    curve = words.multiply(words.two_product(x, x), (cubic[0], cubic[1]))
    return words.scale(words.add((linear[0], linear[1]), curve), x)


def _gelu(x: Array) -> Any:
    size = np.minimum(abs(x), by_width(x, 14.5, 38.75))
    u, slope = size / (size + 2), -0.5 * size
    rest = polynomial("GELU_TERMS", u - 0.5)
    high = fma(slope, size, rest)
    k, head, tail = exp_of_words((high, fma(slope, size, -high) + rest))
    return np.where(x < 0, -0.0, x) - _shrink(fma(u, head + tail, u), k)


DEFINITIONS: dict[str, Callable[[Array, Any, Any], Any]] = {
    "relu": lambda x, alpha, beta: _clip(x, 0, np.inf),
    "clip": _clip,
    "leaky_relu": lambda x, alpha, beta: np.where(x < 0, alpha * x, x),
    "hardsigmoid": lambda x, alpha, beta: _clip(alpha * x + beta, 0, 1),
    "hardswish": lambda x, alpha, beta: np.where(
        x <= -3, -0.0, x * (np.minimum(x + 3, 6) * (1 / 6))
    ),
    "elu": lambda x, alpha, beta: np.where(x < 0, alpha * expm1(x), x),
    "sigmoid": lambda x, alpha, beta: _sigmoid(x),
    "silu": lambda x, alpha, beta: _silu(x),
    "softplus": lambda x, alpha, beta: np.maximum(x, 0) + log1p(exp(-abs(x))),
    "gelu": lambda x, alpha, beta: _gelu(x),
    "gelu_tanh": lambda x, alpha, beta: _gated(x, by_width(x, 11, 21.75), _cubic),
}
