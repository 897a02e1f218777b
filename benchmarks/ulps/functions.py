"""The functions to measure, their true values, and the errors that we promise not to exceed."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from mpmath import mp

import acl_py as acl

FAR = 10**4  # beyond this, all that levels off or overflows has done so, and mpmath may be slow


class Function(NamedTuple):
    """`truth` takes and gives mpmath's numbers, and `in_c` is OpenCL C of the double `x`."""

    bound: float
    truth: Callable[..., Any]
    in_c: str


def _limited(truth: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: truth(max(-FAR, min(x, FAR)))


def _ramp(truth: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda x: x if x > FAR else truth(max(-FAR, x))


def _gelu_tanh(x: Any) -> Any:
    return x * mp.sigmoid(mp.sqrt(8 / mp.pi) * (x + mp.mpf("0.044715") * x**3))


def _power(x: Any, y: Any) -> Any:
    return mp.exp(max(-FAR, min(y * mp.log(x), FAR)))


FUNCTIONS = {
    "reciprocal": Function(0.5, lambda x: 1 / x, "1 / x"),
    "sqrt": Function(0.5, mp.sqrt, "sqrt(x)"),
    "rsqrt": Function(2, lambda x: 1 / mp.sqrt(x), "1 / sqrt(x)"),
    "exp": Function(2, _limited(mp.exp), "exp(x)"),
    "expm1": Function(2, _limited(mp.expm1), "expm1(x)"),
    "log": Function(2, mp.log, "log(x)"),
    "log1p": Function(2, mp.log1p, "log1p(x)"),
    "sin": Function(2, mp.sin, "sin(x)"),
    "cos": Function(2, mp.cos, "cos(x)"),
    "arctan": Function(2, mp.atan, "atan(x)"),
    "tanh": Function(2, _limited(mp.tanh), "tanh(x)"),
    "erf": Function(2, _limited(mp.erf), "erf(x)"),
    "sigmoid": Function(4, _limited(mp.sigmoid), "1 / (1 + exp(-x))"),
    "silu": Function(4, _ramp(lambda x: x * mp.sigmoid(x)), "finite / (1 + exp(-x))"),
    "softplus": Function(
        4, _ramp(lambda x: mp.log1p(mp.exp(x))), "fmax(x, 0) + log1p(exp(-fabs(x)))"
    ),
    "gelu": Function(4, _ramp(lambda x: x * mp.ncdf(x)), "finite * erfc(-x * M_SQRT1_2) / 2"),
    "gelu_tanh": Function(
        4,
        _ramp(_gelu_tanh),
        "finite / (1 + exp(-M_SQRT2 * M_2_SQRTPI * (x + 0.044715 * x * x * x)))",
    ),
    "power": Function(4, _power, ""),
}


def ours(name: str) -> Callable[..., Any]:
    if name == "gelu_tanh":
        return functools.partial(acl.gelu, approximate="tanh")
    function: Callable[..., Any] = getattr(acl, name)
    return function
