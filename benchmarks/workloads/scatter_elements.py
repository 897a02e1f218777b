"""ScatterElements' workloads, and a mean."""

from typing import Any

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
from benchmarks.data import normal, uniform_indices


def _idioms(case: Case) -> Idioms:
    axis, reduction = case.attributes["axis"], case.attributes["reduction"]
    method = "scatter_add_" if reduction == "add" else "scatter_"
    idiom = Idiom(method, lambda torch, u, i, d: getattr(d, method)(axis, i, u))
    put = Idiom("put_along_axis", lambda xp, u, i, d: xp.put_along_axis(d, i, u, axis), "int64")
    return {"torch": idiom.with_each_index(), "numpy": [put] * (reduction == "update")}


def _mean_idioms(case: Case) -> Idioms:
    def spread(torch: Any, u: Any, i: Any, d: Any) -> Any:
        return d.scatter_reduce_(0, i.expand_as(u), u, "mean")

    rows = Idiom("index_reduce_", lambda torch, u, i, d: d.index_reduce_(0, i[:, 0], u, "mean"))
    return {"torch": [Idiom("scatter_reduce_", spread, "int64"), *rows.with_each_index()]}


def _least_bytes(case: Case) -> int:
    """An upper estimate: it takes no two updates to collide."""
    updates, indices, dst = case.operands
    passes = 1 if case.attributes["reduction"] == "update" else 2
    return updates.nbytes + indices.nbytes + passes * min(updates.nbytes, dst.nbytes)


ELEMENTS = Operator("ScatterElementsKernel", "scatter_elements", _idioms, 1, True, _least_bytes)
MEAN = Operator("ScatterKernel", "scatter", _mean_idioms, 1, True, _least_bytes)


def _is_near(case: Case, expected: Array, result: Array) -> bool:
    """Within what any order can make of sums of up to a thousand normal values."""
    return bool(np.abs(expected - result).max() <= 4096 * np.finfo(expected.dtype).eps)


def _add(*nominal: int) -> Any:
    def make(size: Size) -> Case:
        shape = (size.outer(nominal[0]), *map(size.inner, nominal[1:]))
        updates, dst = normal(shape, shape)
        operands = (updates, uniform_indices(shape, shape[1]), dst)
        return Case(ELEMENTS, operands, {"axis": 1, "reduction": "add"}, _is_near)

    return make


def _put(outer: int, inner: int, picks: int) -> Any:
    """Distinct indices, as a sort or a top-k gives them."""

    def make(size: Size) -> Case:
        shape = size.outer(outer), size.inner(inner)
        order = np.broadcast_to(np.arange(shape[1], dtype=np.int32), shape)
        indices = np.ascontiguousarray(np.random.default_rng(1).permuted(order, axis=1)[:, :picks])
        updates, dst = normal(indices.shape, shape)
        return Case(ELEMENTS, (updates, indices, dst), {"axis": 1, "reduction": "update"})

    return make


def _mean(size: Size) -> Case:
    shape = size.outer(2**17), size.inner(128)
    updates, dst = normal(shape, shape)
    indices = uniform_indices((shape[0], 1), shape[0])
    return Case(MEAN, (updates, indices, dst), {"reduction": "mean"}, _is_near)


EQUAL = Cliff(
    "equal", change=lambda c: c.with_operand(1, np.zeros_like(c.operands[1])), serial=True
)
_GROUP, _CLIFFS = "scatter-elements", (ODD, MISALIGNED, PADDED)

WORKLOADS = [
    Workload("elements-add", _GROUP, _add(16384, 1000), (*_CLIFFS, EQUAL), unordered_too=True),
    Workload("elements-feature", _GROUP, _add(64, 64, 56, 56), _CLIFFS, unordered_too=True),
    Workload("elements-permute", _GROUP, _put(16384, 1000, 1000), _CLIFFS),
    Workload("elements-put", _GROUP, _put(2**18, 64, 8), _CLIFFS),
    Workload("rows-mean", _GROUP, _mean, (ODD,), unordered_too=True),
]
SWEEPS: dict[str, Any] = {}
