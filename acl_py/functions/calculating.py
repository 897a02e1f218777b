"""Arithmetic, logic and `where`. They broadcast, and promote mixed dtypes as NumPy 2 does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.dtypes import BOOL
from acl_py.functions.repeating import repeatable
from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.where import WhereKernel

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def add(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs + rhs`. Integers wrap."""
    return _calculate("add", lhs, rhs, out, device)


@repeatable
def subtract(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs - rhs`. Integers wrap."""
    return _calculate("subtract", lhs, rhs, out, device)


@repeatable
def multiply(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs * rhs`. Integers wrap."""
    return _calculate("multiply", lhs, rhs, out, device)


@repeatable
def divide(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs / rhs`, correctly rounded. Integers are divided as float64."""
    return _calculate("divide", lhs, rhs, out, device)


@repeatable
def floor_divide(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs // rhs`. An integer divided by zero gives 0."""
    return _calculate("floor_divide", lhs, rhs, out, device)


@repeatable
def remainder(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs % rhs`, which has the sign of `rhs`. An integer divided by zero leaves 0."""
    return _calculate("remainder", lhs, rhs, out, device)


@repeatable
def fmod(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """The remainder that has the sign of `lhs`, as in C. An integer divided by zero leaves 0."""
    return _calculate("fmod", lhs, rhs, out, device)


@repeatable
def logical_and(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """Whether both are non-zero."""
    return _connect("and", lhs, rhs, out, device)


@repeatable
def logical_or(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """Whether either is non-zero."""
    return _connect("or", lhs, rhs, out, device)


def logical_not(src: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """Whether each element is zero."""
    from acl_py.functions.call import Call

    call = Call(src, out=out, device=device)
    source = call.operand(src)
    return call.finish(ComparisonKernel, source, np.zeros((), source.dtype), operation="equal")


@repeatable
def where(
    condition: Any, x: Any, y: Any, *, out: Any = None, device: Device | str | None = None
) -> Any:
    """`x` where `condition` is non-zero, and `y` elsewhere."""
    from acl_py.functions.call import Call
    from acl_py.functions.promotion import promoted

    call = Call(condition, x, y, out=out, device=device)
    choices = promoted(call, (x, y))
    return call.finish(WhereKernel, call.cast(call.operand(condition), BOOL), *choices)


def _calculate(operation: str, lhs: Any, rhs: Any, out: Any, device: Device | str | None) -> Any:
    from acl_py.functions.call import Call
    from acl_py.functions.promotion import promoted

    call = Call(lhs, rhs, out=out, device=device)
    operands = promoted(call, (lhs, rhs), getattr(np, operation))
    return call.finish(ArithmeticKernel, *operands, operation=operation)


def _connect(operation: str, lhs: Any, rhs: Any, out: Any, device: Device | str | None) -> Any:
    from acl_py.functions.call import Call

    call = Call(lhs, rhs, out=out, device=device)
    operands = [call.cast(call.operand(value), BOOL) for value in (lhs, rhs)]
    return call.finish(ArithmeticKernel, *operands, operation=operation)
