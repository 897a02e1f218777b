"""ArgMinMax's and TopK's workloads."""

from typing import Any

import attrs
import numpy as np

from benchmarks.case import (
    MISALIGNED,
    ODD,
    PADDED,
    Array,
    Case,
    Cliff,
    Idiom,
    Idioms,
    Operator,
    Size,
    Workload,
)
from benchmarks.data import normal, poisoned


def _argmax_idioms(case: Case) -> Idioms:
    axis = case.attributes["axis"]
    argmax = Idiom("argmax", lambda xp, src, dst: xp.argmax(src, axis, out=dst))
    return {"numpy": [argmax], "torch": [argmax]}


def _top_k_idioms(case: Case) -> Idioms:
    k = case.attributes["k"]
    return {"torch": [Idiom("topk", lambda torch, src, dst: torch.topk(src, k).indices)]}


ARGMAX = Operator("ArgMinMaxKernel", "argmax", _argmax_idioms)
TOP_K = Operator("TopKKernel", "top_k", _top_k_idioms)


def _same_values(case: Case, expected: Array, result: Array) -> bool:
    """PyTorch leaves the order of ties open."""
    ours, theirs = (np.take_along_axis(case.operands[0], each, -1) for each in (expected, result))
    return np.array_equal(ours, theirs)


@attrs.frozen(eq=False)
class _TopKCase(Case):
    def accepts(self, expected: Array, result: Array, *, ordered: bool) -> bool:
        exact = super().accepts(expected, result, ordered=True)
        return exact or (not ordered and _same_values(self, expected, result))

    def call_function(self, device: Any) -> Any:
        return super().call_function(device)[1]


def _shape(size: Size, nominal: tuple[int, ...]) -> tuple[int, ...]:
    return size.outer(nominal[0]), *map(size.inner, nominal[1:])


RISING = Cliff("rising", change=lambda c: c.with_operand(0, np.sort(c.operands[0])))
CONSTANT = Cliff("constant", change=lambda c: c.with_operand(0, np.ones_like(c.operands[0])))


def _argmax(name: str, axis: int, *nominal: int) -> Workload:
    def make(size: Size) -> Case:
        shape = _shape(size, nominal)
        dst = poisoned(shape[:axis] + shape[axis + 1 :], "int64")
        return Case(ARGMAX, (*normal(shape), dst), {"axis": axis})

    return Workload(name, "ranking", make, (ODD, MISALIGNED, PADDED))


def _top_k(name: str, most: int, *nominal: int) -> Workload:
    def make(size: Size) -> Case:
        shape = _shape(size, nominal)
        k = min(most, shape[-1])
        return _TopKCase(TOP_K, (*normal(shape), poisoned((*shape[:-1], k), "int64")), {"k": k})

    return Workload(name, "ranking", make, (ODD, MISALIGNED, RISING, CONSTANT))


WORKLOADS = [
    _argmax("argmax-last", 1, 65536, 1000),
    _argmax("argmax-feature", 1, 256, 64, 56, 56),
    _argmax("argmax-long", 0, 2**26),
    _top_k("top-k-classes", 5, 16384, 1000),
    _top_k("top-k-experts", 8, 2**18, 64),
    _top_k("top-k-vocabulary", 50, 256, 50257),
    _top_k("top-k-long", 1000, 2**23),
]
SWEEPS: dict[str, Any] = {}
