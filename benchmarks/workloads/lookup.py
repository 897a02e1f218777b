"""LookupTable's workloads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.case import (
    MISALIGNED,
    ODD,
    PADDED,
    Case,
    Cliff,
    Idiom,
    Idioms,
    Operator,
    Size,
    Workload,
)
from benchmarks.data import normal, poisoned, uniform_indices

_AXIS = 1


def _idioms(case: Case) -> Idioms:
    shape = case.operands[0].shape
    stride = math.prod(shape[_AXIS + 1 :])
    starts = np.arange(shape[0])[:, None] * (shape[_AXIS] * stride) + np.arange(stride)

    def flat_take(index: str, **options: str) -> Idiom:
        def call(xp: Any, src: Any, indices: Any, dst: Any, first: Any) -> Any:
            steps = indices if stride == 1 else indices * stride
            return src.ravel().take(steps + first, out=dst, **options)

        first = starts.astype(index).reshape(shape[0], 1, *shape[_AXIS + 1 :])
        return Idiom("flat take", call, index, (first,))

    def traced(jax: Any, src: Any, indices: Any, dst: None) -> Any:
        return jax.numpy.take_along_axis(src, indices, _AXIS, mode="promise_in_bounds")

    along = Idiom("take_along_axis", lambda xp, s, i, d: xp.take_along_axis(s, i, _AXIS))
    gather = Idiom("gather", lambda torch, s, i, d: torch.gather(s, _AXIS, i, out=d))
    # Compiled, the cast is fused, so the indices are read as int32.
    fused = Idiom("gather", lambda torch, s, i, d: torch.gather(s, _AXIS, i.long()), "int32")
    return {
        # Without a mode, NumPy's take writes to a temporary first.
        "numpy": [flat_take("int64", mode="clip"), *along.with_each_index()],
        "cupy": [flat_take("int32"), *along.with_each_index()],
        "torch": gather.with_each_index(),
        "torch-compile": [fused],
        "jax": [Idiom("take_along_axis", traced)],
    }


LOOKUP = Operator("LookupTableKernel", "lookup_table", _idioms, indices=1)


def _case(*shape: int) -> Case:
    operands = (*normal(shape), uniform_indices(shape, shape[_AXIS]), poisoned(shape, "float32"))
    return Case(LOOKUP, operands, {"axis": _AXIS})


SORTED = Cliff("sorted", change=lambda c: c.with_operand(1, np.sort(c.operands[1], _AXIS)))
EQUAL = Cliff("equal", change=lambda c: c.with_operand(1, np.ones_like(c.operands[1])))


def _workload(name: str, outer: int, *inner: int) -> Workload:
    def make(size: Size) -> Case:
        return _case(size.outer(outer), *map(size.inner, inner))

    return Workload(name, "lookup", make, (ODD, MISALIGNED, PADDED, SORTED, EQUAL))


WORKLOADS = [_workload("lookup-last", 65536, 1000), _workload("lookup-feature", 256, 64, 56, 56)]

SWEEPS: dict[str, Callable[[int], Case]] = {"lookup": lambda n: _case(n // 1000 or 1, min(n, 1000))}
