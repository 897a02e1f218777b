"""Plans the rows of each suite, with no data and no device."""

import fnmatch
import functools
from collections.abc import Callable, Iterator, Sequence

import attrs

from benchmarks.case import Case, Cliff, Layout, Size, Workload, dense
from benchmarks.results import Row
from benchmarks.workloads import SWEEPS, WORKLOADS

SUITES = ("workloads", "cliffs", "sweep", "host", "models")
SMALLEST = 1000
_LARGEST = 10**7
_CPU_FACTOR = 1 / 16


@attrs.frozen
class Task:
    """Rows, still empty, that share one set of data and one expected result."""

    make: Callable[[], Case]
    rows: dict[Layout, list[Row]]
    with_peers: bool = False

    def __len__(self) -> int:
        return sum(map(len, self.rows.values()))


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(name, f"*{pattern}*") for pattern in patterns)


@attrs.frozen
class Selection:
    """The rows that were asked for."""

    suites: tuple[str, ...]
    only: tuple[str, ...]
    skip: tuple[str, ...]

    def wanted(self, name: str) -> bool:
        return matches(name, self.only) and not matches(name, self.skip)

    def tasks(self, scale: float, on_cpu: bool) -> list[Task]:
        return list(workload_tasks(self.suites, self.wanted, scale, on_cpu))


def planned_rows(workload: Workload, scale: float, cliff: Cliff | None = None) -> list[Row]:
    """The row of a workload or of one of its cliffs, and its unordered twin if it has one."""
    orders = {"": True, ":unordered": False} if workload.unordered_too else {"": True}
    return [
        Row(
            suite="cliffs" if cliff else "workloads",
            name=workload.name + (f":{cliff.name}" if cliff else "") + suffix,
            group=workload.group,
            scale=scale,
            ordered=ordered,
            nearest=workload.name + suffix if cliff else None,
            exempt=bool(cliff and cliff.serial and ordered),
        )
        for suffix, ordered in orders.items()
    ]


def _changed(workload: Workload, cliff: Cliff, factor: float) -> Case:
    case = workload.make(Size(factor, cliff.odd))
    return cliff.change(case) if cliff.change else case


def workload_tasks(
    suites: Sequence[str], wanted: Callable[[str], bool], scale: float, on_cpu: bool
) -> Iterator[Task]:
    """The workloads and the cliffs. A cliff brings its nearest workload, and comes after it."""
    factor = scale * (_CPU_FACTOR if on_cpu else 1)
    for workload in WORKLOADS:
        cliffs = {
            cliff: rows
            for cliff in (workload.cliffs if "cliffs" in suites else ())
            if (rows := [row for row in planned_rows(workload, scale, cliff) if wanted(row.name)])
        }
        plain = planned_rows(workload, scale)
        asked = [row for row in plain if "workloads" in suites and wanted(row.name)]
        needed = {row.nearest for rows in cliffs.values() for row in rows}
        plain = [row for row in plain if row in asked or row.name in needed]
        if not plain or not workload.make(Size(0)).operator.available:
            continue
        same_data = {c.layout: cliffs.pop(c) for c in list(cliffs) if not (c.odd or c.change)}
        make = functools.partial(workload.make, Size(factor))
        yield Task(make, {dense: plain, **same_data}, with_peers=bool(asked))
        for cliff, rows in cliffs.items():
            yield Task(functools.partial(_changed, workload, cliff, factor), {cliff.layout: rows})


def sweep_tasks(wanted: Callable[[str], bool], scale: float) -> Iterator[Task]:
    for series, make in SWEEPS.items():
        if not make(SMALLEST).operator.available:
            continue
        elements, previous = SMALLEST, None
        while elements <= max(SMALLEST, _LARGEST * scale):
            name = f"{series}:{elements}"
            row = Row(suite="sweep", name=name, group=series, nearest=previous, elements=elements)
            if wanted(name):
                yield Task(functools.partial(make, elements), {dense: [row]}, with_peers=True)
            elements, previous = elements * 10, name
