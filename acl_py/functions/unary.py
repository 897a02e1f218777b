"""Functions of each element. Integers are promoted to floats where NumPy 2 promotes them."""

from typing import Any

import numpy as np

from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.promotion import promoted
from acl_py.kernels.unary import UnaryKernel

# Where NumPy lacks the function, or its dtype has changed within NumPy 2, one that promotes alike.
_PROMOTES_AS = {"rsqrt": "sqrt", "erf": "tanh", "floor": "abs", "ceil": "abs"}


@function
def abs(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`|src|`. The lowest signed integer is its own."""
    return _apply("abs", src, out, device)


@function
def negative(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`-src`. Integers wrap."""
    return _apply("negative", src, out, device)


@function
def sign(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """-1, 0 or 1, and NaN for NaN."""
    return _apply("sign", src, out, device)


@function
def invert(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`~src`, of integers or bools."""
    return _apply("invert", src, out, device)


@function
def isnan(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether each element is NaN."""
    return _apply("isnan", src, out, device)


@function
def isinf(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether each element is an infinity."""
    return _apply("isinf", src, out, device)


@function
def floor(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The nearest integer that is no larger, in the dtype of `src`."""
    return _apply("floor", src, out, device)


@function
def ceil(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The nearest integer that is no smaller, in the dtype of `src`."""
    return _apply("ceil", src, out, device)


@function
def rint(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The nearest integer as a float, with ties to even."""
    return _apply("rint", src, out, device)


@function
def reciprocal(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`1 / src`, correctly rounded. For integers it is truncated, and 0 at 0."""
    return _apply("reciprocal", src, out, device)


@function
def sqrt(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The square root, correctly rounded."""
    return _apply("sqrt", src, out, device)


@function
def rsqrt(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`1 / sqrt(src)`."""
    return _apply("rsqrt", src, out, device)


@function
def exp(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`e ** src`, within 2 ulp."""
    return _apply("exp", src, out, device)


@function
def expm1(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`exp(src) - 1`, within 2 ulp."""
    return _apply("expm1", src, out, device)


@function
def log(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The natural logarithm, within 2 ulp."""
    return _apply("log", src, out, device)


@function
def log1p(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`log(1 + src)`, within 2 ulp."""
    return _apply("log1p", src, out, device)


@function
def sin(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The sine, within 2 ulp however large the angle."""
    return _apply("sin", src, out, device)


@function
def cos(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The cosine, within 2 ulp however large the angle."""
    return _apply("cos", src, out, device)


@function
def arctan(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The inverse tangent, within 2 ulp."""
    return _apply("arctan", src, out, device)


@function
def tanh(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The hyperbolic tangent, within 2 ulp."""
    return _apply("tanh", src, out, device)


@function
def erf(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The error function, within 2 ulp."""
    return _apply("erf", src, out, device)


def _apply(operation: str, src: Any, out: Any, device: DeviceLike) -> Run:
    call = Call(device, out)
    (source,) = promoted(call, (src,), getattr(np, _PROMOTES_AS.get(operation, operation)))
    return call.finish(UnaryKernel, source, operation=operation)
