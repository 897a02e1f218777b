"""Activations. All but `relu` and `clip` promote integers to floats, as `numpy.exp` does."""

from typing import Any, Literal

import numpy as np

from acl_py.functions._support.call import Array, Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.promotion import promoted
from acl_py.kernels.activation import ActivationKernel
from acl_py.kernels.arithmetic import ArithmeticKernel


@function
def relu(input: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`max(input, 0)`, in the dtype of `input`."""
    call = Call(device, out)
    return call.finish(ActivationKernel, call.read(input), activation="relu")


@function
def clip(
    input: Any, min: Any = None, max: Any = None, *, out: Any = None, device: DeviceLike = None
) -> Run:
    """`minimum(maximum(input, min), max)`. Each bound broadcasts, or is None."""
    call = Call(device, out)
    source = call.read(input)
    if source.dtype.kind in "iu":  # as in NumPy, a Python integer beyond the dtype is no bound
        limits = np.iinfo(source.dtype)
        min = None if type(min) is int and min <= limits.min else min
        max = None if type(max) is int and max >= limits.max else max
    given = {name: at for name, at in (("maximum", min), ("minimum", max)) if at is not None}
    source, *arrays = promoted(call, (source, *given.values()))
    bounds = dict(zip(given, arrays, strict=True))
    if source.dtype.kind != "b" and all(map(_fits_an_attribute, arrays)):
        numbers = {name: float(np.asarray(bound)) for name, bound in bounds.items()}
        alpha, beta = numbers.get("maximum"), numbers.get("minimum")
        return call.finish(ActivationKernel, source, activation="clip", alpha=alpha, beta=beta)
    *first, last = bounds.items() or [("maximum", source)]
    for operation, bound in first:
        source = call.compute(ArithmeticKernel, source, bound, operation=operation)
    return call.finish(ArithmeticKernel, source, last[1], operation=last[0])


@function
def leaky_relu(
    input: Any, negative_slope: float = 0.01, *, out: Any = None, device: DeviceLike = None
) -> Run:
    """`negative_slope * input` below 0, and `input` elsewhere."""
    return _activate("leaky_relu", input, out, device, alpha=negative_slope)


@function
def elu(input: Any, alpha: float = 1.0, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`alpha * expm1(input)` below 0, and `input` elsewhere."""
    return _activate("elu", input, out, device, alpha=alpha)


@function
def sigmoid(input: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`1 / (1 + exp(-input))`, within 4 ulp."""
    return _activate("sigmoid", input, out, device)


@function
def silu(input: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`input * sigmoid(input)`, within 4 ulp."""
    return _activate("silu", input, out, device)


@function
def softplus(input: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`log(1 + exp(input))`, within 4 ulp."""
    return _activate("softplus", input, out, device)


@function
def gelu(
    input: Any,
    approximate: Literal["none", "tanh"] = "none",
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`input` times the normal distribution function at `input`, or times the tanh form of that."""
    if not isinstance(approximate, str) or approximate not in ("none", "tanh"):
        raise ValueError(f"approximate must be 'none' or 'tanh', got {approximate!r}")
    return _activate("gelu" if approximate == "none" else "gelu_tanh", input, out, device)


@function
def hardsigmoid(
    input: Any,
    *,
    alpha: float = 1 / 6,
    beta: float = 0.5,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`clip(alpha * input + beta, 0, 1)`. The defaults are PyTorch's; ONNX's alpha is 0.2."""
    return _activate("hardsigmoid", input, out, device, alpha=alpha, beta=beta)


@function
def hardswish(input: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`input * clip(input + 3, 0, 6) / 6`."""
    return _activate("hardswish", input, out, device)


def _activate(activation: str, input: Any, out: Any, device: DeviceLike, **numbers: float) -> Run:
    call = Call(device, out)
    (source,) = promoted(call, (input,), np.exp)
    return call.finish(ActivationKernel, source, activation=activation, **numbers)


def _fits_an_attribute(bound: Array) -> bool:
    """Whether it is a scalar on the host that a Python float holds exactly."""
    is_scalar = isinstance(bound, np.ndarray) and bound.ndim == 0
    return is_scalar and (bound.dtype.kind == "f" or abs(int(np.asarray(bound))) < 2**53)
