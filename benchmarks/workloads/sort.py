"""Stable sorts that give both the values and their positions."""

from typing import Any

from benchmarks.case import Case, Idiom, Idioms, Operator, Workload
from benchmarks.data import normal, poisoned
from benchmarks.layer import Layer


def _idioms(case: Case) -> Idioms:
    def sort(torch: Any, src: Any, values: Any, dst: Any) -> None:
        torch.sort(src, stable=True, out=(values, dst))

    def argsort(xp: Any, src: Any, values: Any, dst: Any) -> Any:
        positions = xp.argsort(src, kind="stable")
        xp.take_along_axis(src, positions, -1)
        return positions

    arrays = [Idiom("argsort and take", argsort)]
    return {"torch": [Idiom("stable sort", sort)], "numpy": arrays, "cupy": arrays}


SORT = Operator("SortKernel", "sort", _idioms)


def _case(*shape: int) -> Case:
    return Layer(SORT, (*normal(shape), poisoned(shape, "float32"), poisoned(shape, "int64")))


WORKLOADS = [
    Workload("sort-long", "sort", lambda size: _case(size.outer(2**24))),
    Workload("sort-rows", "sort", lambda size: _case(size.outer(16384), 1024)),
]
SWEEPS: dict[str, Any] = {}
