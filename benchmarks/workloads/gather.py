"""Gather's and GatherND's workloads."""

from typing import Any

import numpy as np

from benchmarks.case import (
    MISALIGNED,
    ODD,
    PADDED,
    Array,
    Case,
    Idiom,
    Idioms,
    Operator,
    Size,
    Workload,
)
from benchmarks.data import normal, poisoned, uniform_indices


def _distinct(indices: Array) -> int:
    return int(np.count_nonzero(np.bincount(indices)))


def _least_bytes(case: Case) -> int:
    """Each index, each element of dst, and each slice of src that some index picks."""
    src, indices, dst = case.operands
    if "axis" in case.attributes:
        picked = _distinct(indices) * src.nbytes // src.shape[case.attributes["axis"]]
    else:
        picked = _distinct(np.ravel_multi_index(tuple(indices.T), src.shape)) * src.itemsize
    return int(picked + indices.nbytes + dst.nbytes)


def _take_idioms(case: Case) -> Idioms:
    axis = case.attributes["axis"]
    # Without a mode, NumPy's take writes to a temporary first.
    take = Idiom("take", lambda xp, s, i, d: s.take(i, axis, out=d, mode="clip"), "int64")
    select = Idiom("index_select", lambda torch, s, i, d: torch.index_select(s, axis, i, out=d))
    index = Idiom("indexing", lambda torch, s, i, d: s[(*[slice(None)] * axis, i)], "int64")
    return {"numpy": [take], "torch": [*select.with_each_index(), index]}


def _point_idioms(case: Case) -> Idioms:
    def index(xp: Any, src: Any, indices: Any, dst: Any) -> Any:
        return src[indices[:, 0], indices[:, 1]]

    return dict.fromkeys(("numpy", "torch"), Idiom("indexing", index).with_each_index())


TAKE = Operator("GatherKernel", "take", _take_idioms, indices=1, least_bytes=_least_bytes)
POINTS = Operator("GatherNDKernel", "gather_nd", _point_idioms, indices=1, least_bytes=_least_bytes)


def _take(shape: tuple[int, int], axis: int, count: int, dtype: str) -> Case:
    result = (count, shape[1]) if axis == 0 else (shape[0], count)
    indices = uniform_indices((count,), shape[axis])
    return Case(
        TAKE, (*normal(shape, dtype=dtype), indices, poisoned(result, dtype)), {"axis": axis}
    )


def _rows(size: Size) -> Case:
    return _take((size.outer(50257), size.inner(768)), 0, size.outer(65536), "float16")


def _columns(size: Size) -> Case:
    return _take((size.outer(32768), size.inner(1000)), 1, size.inner(1000), "float32")


def _points(size: Size) -> Case:
    side, count = size.side(4096), size.outer(2**24)
    indices = uniform_indices((count, 2), side)
    return Case(POINTS, (*normal((side, side)), indices, poisoned((count,), "float32")))


WORKLOADS = [
    Workload("gather-rows", "gather", _rows, (ODD, MISALIGNED, PADDED)),
    Workload("gather-columns", "gather", _columns, (ODD, MISALIGNED, PADDED)),
    Workload("gather-points", "gather", _points, (ODD, MISALIGNED)),
]
SWEEPS: dict[str, Any] = {}
