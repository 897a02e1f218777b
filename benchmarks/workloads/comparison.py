"""Comparison's workloads."""

from collections.abc import Callable

import numpy as np

from benchmarks.case import MISALIGNED, ODD, PADDED, Array, Case, Idiom, Operator, Workload
from benchmarks.data import normal, poisoned

_EAGER = [Idiom("greater", lambda xp, lhs, rhs, dst: xp.greater(lhs, rhs, out=dst))]
_TRACED = [Idiom("greater", lambda xp, lhs, rhs, dst: lhs > rhs)]
_IDIOMS = {
    "numpy": _EAGER,
    "cupy": _EAGER,
    "torch": _EAGER,
    "torch-compile": _TRACED,
    "jax": _TRACED,
}

GREATER = Operator("ComparisonKernel", "greater", lambda case: _IDIOMS)


def _case(lhs: Array, rhs: Array) -> Case:
    return Case(GREATER, (lhs, rhs, poisoned(np.broadcast_shapes(lhs.shape, rhs.shape), bool)))


def _transposed(side: int) -> list[Array]:
    lhs, rhs = normal((side, side), (side, side))
    return [lhs, rhs.T]


def _workload(name: str, side: int, inputs: Callable[[int], list[Array]]) -> Workload:
    return Workload(
        name, "comparison", lambda size: _case(*inputs(size.side(side))), (ODD, MISALIGNED, PADDED)
    )


WORKLOADS = [
    _workload("greater-same", 8192, lambda n: normal((n, n), (n, n))),
    _workload("greater-row", 8192, lambda n: normal((n, n), (n,))),
    _workload("greater-outer", 16384, lambda n: normal((n, 1), (1, n), dtype="float16")),
    _workload("greater-transposed", 8192, _transposed),
]

SWEEPS: dict[str, Callable[[int], Case]] = {"greater": lambda n: _case(*normal((n,), (n,)))}
