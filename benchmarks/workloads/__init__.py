"""The table of workloads: one module for each operator.

A module lists its `WORKLOADS`, and its `SWEEPS`, which make a case from a number of elements.
The speed targets cover the groups in `targets.TARGETED`; a workload of any other group is timed
and shown in the same way, but enters no mean.
"""

from collections.abc import Callable

from benchmarks.case import Case, Workload
from benchmarks.workloads import (
    comparison,
    elementwise,
    gather,
    lookup,
    ranking,
    scatter,
    scatter_elements,
    search,
    shuffle,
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
)

WORKLOADS: list[Workload] = [workload for module in _MODULES for workload in module.WORKLOADS]
SWEEPS: dict[str, Callable[[int], Case]] = {
    name: make for module in _MODULES for name, make in module.SWEEPS.items()
}
