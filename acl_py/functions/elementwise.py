"""Arithmetic, logic, comparisons and `where`. They broadcast, and promote as NumPy 2 does."""

from typing import Any

import numpy as np

from acl_py.dtypes import BOOL
from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.promotion import promoted
from acl_py.functions._support.relations import compare
from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.where import WhereKernel


@function
def add(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs + rhs`. Integers wrap."""
    return _calculate("add", lhs, rhs, out, device)


@function
def subtract(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs - rhs`. Integers wrap."""
    return _calculate("subtract", lhs, rhs, out, device)


@function
def multiply(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs * rhs`. Integers wrap."""
    return _calculate("multiply", lhs, rhs, out, device)


@function
def divide(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs / rhs`, correctly rounded. Integers are divided as float64."""
    return _calculate("divide", lhs, rhs, out, device)


@function
def floor_divide(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs // rhs`. An integer divided by zero gives 0."""
    return _calculate("floor_divide", lhs, rhs, out, device)


@function
def remainder(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs % rhs`, which has the sign of `rhs`. An integer divided by zero leaves 0."""
    return _calculate("remainder", lhs, rhs, out, device)


@function
def fmod(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The remainder that has the sign of `lhs`, as in C. An integer divided by zero leaves 0."""
    return _calculate("fmod", lhs, rhs, out, device)


@function
def power(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs ** rhs`. Integers wrap, and a negative power of one is truncated toward zero."""
    return _calculate("power", lhs, rhs, out, device)


@function
def minimum(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The smaller of each pair. NaN propagates, and -0 is below +0."""
    return _calculate("minimum", lhs, rhs, out, device)


@function
def maximum(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The larger of each pair. NaN propagates, and -0 is below +0."""
    return _calculate("maximum", lhs, rhs, out, device)


@function
def prelu(input: Any, weight: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`weight * input` where `input < 0`, and `input` elsewhere.

    As in PyTorch, a 1-D `weight` has a slope for each channel, along axis 1. Any other broadcasts.
    """
    call = Call(device, out)
    source, slopes = promoted(call, (input, weight))
    if len(slopes.shape) == 1 and len(source.shape) > 2:
        slopes = call.reshape(slopes, slopes.shape + (1,) * (len(source.shape) - 2))
    return call.finish(ArithmeticKernel, source, slopes, operation="prelu")


@function
def bitwise_and(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs & rhs`, on integers or bools."""
    return _calculate("bitwise_and", lhs, rhs, out, device)


@function
def bitwise_or(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs | rhs`, on integers or bools."""
    return _calculate("bitwise_or", lhs, rhs, out, device)


@function
def bitwise_xor(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs ^ rhs`, on integers or bools."""
    return _calculate("bitwise_xor", lhs, rhs, out, device)


@function
def left_shift(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs << rhs`. A count that is negative, or the dtype's width or more, gives 0."""
    return _calculate("left_shift", lhs, rhs, out, device)


@function
def right_shift(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs >> rhs`. A negative count, or the dtype's width or more, leaves only the sign."""
    return _calculate("right_shift", lhs, rhs, out, device)


@function
def logical_and(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether both are non-zero."""
    return _connect("and", lhs, rhs, out, device)


@function
def logical_or(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether either is non-zero."""
    return _connect("or", lhs, rhs, out, device)


@function
def logical_xor(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether exactly one is non-zero."""
    return _connect("xor", lhs, rhs, out, device)


@function
def logical_not(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """Whether each element is zero."""
    call = Call(device, out)
    source = call.read(src)
    return call.finish(ComparisonKernel, source, np.zeros((), source.dtype), operation="equal")


@function
def where(condition: Any, x: Any, y: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`x` where `condition` is non-zero, and `y` elsewhere."""
    call = Call(device, out)
    mask, choices = call.read(condition), promoted(call, (x, y))
    return call.finish(WhereKernel, call.cast(mask, BOOL), *choices)


@function
def greater(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs > rhs` for each element, as `numpy.greater` gives."""
    return compare(Call(device, out), "greater", lhs, rhs)


@function
def greater_equal(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs >= rhs` for each element, as `numpy.greater_equal` gives."""
    return compare(Call(device, out), "greater_equal", lhs, rhs)


@function
def less(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs < rhs` for each element, as `numpy.less` gives."""
    return compare(Call(device, out), "less", lhs, rhs)


@function
def less_equal(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs <= rhs` for each element, as `numpy.less_equal` gives."""
    return compare(Call(device, out), "less_equal", lhs, rhs)


@function
def equal(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs == rhs` for each element. The two zeros are equal, and NaN equals nothing."""
    return compare(Call(device, out), "equal", lhs, rhs)


@function
def not_equal(lhs: Any, rhs: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`lhs != rhs` for each element, as `numpy.not_equal` gives."""
    return compare(Call(device, out), "not_equal", lhs, rhs)


def _calculate(operation: str, lhs: Any, rhs: Any, out: Any, device: DeviceLike) -> Run:
    call = Call(device, out)
    operands = promoted(call, (lhs, rhs), getattr(np, operation))
    return call.finish(ArithmeticKernel, *operands, operation=operation)


def _connect(operation: str, lhs: Any, rhs: Any, out: Any, device: DeviceLike) -> Run:
    call = Call(device, out)
    operands = [call.cast(call.read(value), BOOL) for value in (lhs, rhs)]
    return call.finish(ArithmeticKernel, *operands, operation=operation)
