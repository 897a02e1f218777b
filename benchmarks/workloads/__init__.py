"""The table of workloads: one module for each operator.

A module lists its `WORKLOADS`, and its `SWEEPS`, which make a case from a number of elements.
The speed targets cover the groups in `targets.TARGETED` and `targets.LAYERS`; a workload of any
other group is timed and shown in the same way, but enters no mean.
"""

from collections.abc import Callable

from benchmarks.case import Case, Workload
from benchmarks.workloads import (
    comparison,
    elementwise,
    gather,
    lookup,
    memory,
    products,
    ranking,
    scatter,
    scatter_elements,
    search,
    shuffle,
    sort,
)

_MODULES = (
    scatter,
    search,
    shuffle,
    comparison,
    lookup,
    elementwise,
    gather,
    ranking,
    scatter_elements,
    products,
    memory,
    sort,
)

WORKLOADS: list[Workload] = [workload for module in _MODULES for workload in module.WORKLOADS]
SWEEPS: dict[str, Callable[[int], Case]] = {
    name: make for module in _MODULES for name, make in module.SWEEPS.items()
}
