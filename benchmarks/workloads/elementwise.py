"""The workloads of Copy, Where and Arithmetic."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

import acl_py as acl
from benchmarks.case import MISALIGNED, ODD, PADDED, Array, Case, Idiom, Operator, Workload
from benchmarks.data import normal, poisoned, uniform_indices

_SIDE = 8192


@attrs.frozen(eq=False)
class _Named(Case):
    """A case whose function has the operation in its name, and takes no attribute."""

    def call_function(self, device: "acl.Device | str | None") -> Any:
        return self.operator.function(*self.operands[:-1], device=device)


@attrs.frozen(eq=False)
class _Copied(Case):
    """A case that takes the result's shape and dtype from dst."""

    def reference(self) -> Array:
        return acl.CopyKernel.reference(*self.operands)

    def call_function(self, device: "acl.Device | str | None") -> Any:
        src, dst = self.operands
        return acl.full(dst.shape, src, dst.dtype, device=device)


def _operator(
    kernel: str, function: str, numpy: Callable[..., Any], torch: Callable[..., Any] | None = None
) -> Operator:
    idioms = {"numpy": [Idiom(function, numpy)], "torch": [Idiom(function, torch or numpy)]}
    return Operator(kernel, function, lambda case: idioms)


def _copy(src: Array, side: int, dtype: str = "float32") -> Case:
    operator = _operator(
        "CopyKernel",
        "copy",
        lambda xp, src, dst: xp.copyto(dst, src),
        lambda xp, src, dst: dst.copy_(src) if src.ndim else dst.fill_(1.5),
    )
    return _Copied(operator, (src, poisoned((side, side), dtype)))


def _where(side: int) -> Case:
    operator = _operator(
        "WhereKernel",
        "where",
        lambda xp, mask, x, y, dst: xp.where(mask, x, y),
        lambda xp, mask, x, y, dst: xp.where(mask, x, y, out=dst),
    )
    x, y = normal((side, side), (side, side))
    return Case(operator, (x > y, x, y, poisoned(x.shape, x.dtype)))


def _arithmetic(function: str, lhs: Array, rhs: Array) -> Case:
    operator = _operator(
        "ArithmeticKernel", function, lambda xp, *x: getattr(xp, function)(*x[:2], out=x[2])
    )
    attributes = {"operation": function.removeprefix("logical_")}
    return _Named(operator, (lhs, rhs, poisoned(lhs.shape, lhs.dtype)), attributes)


def _non_zero(values: Array) -> Array:
    """Results are checked bit for bit, and a NaN's bits differ between devices."""
    return np.where(values == 0, 1, values)


def _integers(side: int) -> tuple[Array, Array]:
    return uniform_indices((side, side), 2**31) - 2**30, uniform_indices((side,), 1000) + 1


_CASES: dict[str, Callable[[int], Case]] = {
    "copy-cast": lambda n: _copy(normal((n, n))[0], n, "float16"),
    "copy-transposed": lambda n: _copy(normal((n, n))[0].T, n),
    "copy-fill": lambda n: _copy(np.array(1.5, np.float32), n),
    "where-same": _where,
    "add-same": lambda n: _arithmetic("add", *normal((n, n), (n, n))),
    "multiply-row": lambda n: _arithmetic("multiply", *normal((n, n), (n,), dtype="float16")),
    "divide-same": lambda n: _arithmetic("divide", *normal((n, n), (n, n))),
    "fmod-same": lambda n: _arithmetic("fmod", *map(_non_zero, normal((n, n), (n, n)))),
    "remainder-row": lambda n: _arithmetic("remainder", *_integers(n)),
    "and-same": lambda n: _arithmetic("logical_and", *(x > 0 for x in normal((n, n), (n, n)))),
}


def _workload(name: str, make: Callable[[int], Case]) -> Workload:
    cliffs = (ODD, MISALIGNED, PADDED) if name in ("copy-transposed", "add-same") else ()
    return Workload(name, "elementwise", lambda size: make(size.side(_SIDE)), cliffs)


WORKLOADS = [_workload(name, make) for name, make in _CASES.items()]

SWEEPS: dict[str, Callable[[int], Case]] = {}
