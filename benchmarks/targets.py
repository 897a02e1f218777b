"""The speed targets, and how a run stands against them."""

import statistics
from collections.abc import Callable, Iterator, Sequence

import attrs

from benchmarks.models import MODELS
from benchmarks.results import Row, Run, Timing, quotient
from benchmarks.suites import planned_rows
from benchmarks.workloads import WORKLOADS

_STREAMING = ("shuffle", "comparison", "lookup")
TARGETED = ("scatter", "search", *_STREAMING)
# For each family, the bounds of its mean on a GPU and on a CPU.
LAYERS = {
    "matrix product": (0.95, 0.85),
    "convolution": (0.85, 0.75),
    "int8 against float32": (2.0, 1.0),
    "bound by memory": (1.0, 1.3),
    "sort": (0.8, 1.0),
}
_CLIFF_LIMIT = 3.0
# For ten times the data: between linear (10) and quadratic (100), as leaving a cache costs too.
GROWTH_LIMIT = 30.0


@attrs.frozen
class _Target:
    name: str
    groups: tuple[str, ...]
    combine: Callable[[Sequence[float]], float]
    gpu: float
    cpu: float | None
    ordered: bool = True
    value: Callable[[Row], float | None] = lambda row: row.ratio


_mean = statistics.geometric_mean
_TARGETS = (
    _Target("all twenty, geometric mean", TARGETED, _mean, gpu=2.6, cpu=3.0),
    _Target("scatter, geometric mean", ("scatter",), _mean, gpu=3.0, cpu=1.3),
    _Target("search, geometric mean", ("search",), _mean, gpu=2.0, cpu=6.0),
    _Target("worst row", TARGETED, min, gpu=0.9, cpu=0.9),
    _Target("worst unordered row", TARGETED, min, gpu=0.9, cpu=0.8, ordered=False),
    _Target(
        "streaming, floor / time",
        _STREAMING,
        _mean,
        gpu=0.8,
        cpu=None,
        value=lambda row: row.efficiency,
    ),
    _Target(
        "matrix product, worst against OpenCL",
        ("matrix product",),
        min,
        gpu=1.2,
        cpu=1.2,
        value=lambda row: row.opencl_ratio,
    ),
    *(
        target
        for family, (gpu, cpu) in LAYERS.items()
        for target in (
            _Target(f"{family}, geometric mean", (family,), _mean, gpu, cpu),
            _Target(f"{family}, worst row", (family,), min, gpu=0.55, cpu=0.5),
        )
    ),
)


@attrs.frozen
class Verdict:
    name: str
    scale: float
    value: float
    bound: float
    at_most: bool = False

    @property
    def met(self) -> bool:
        return self.value <= self.bound if self.at_most else self.value >= self.bound


def verdicts(run: Run) -> Iterator[Verdict]:
    """One for each target whose rows were all measured: a mean over some of them would mislead."""
    yield from _model_verdicts(run)
    for scale in run.scales:
        plain = [row for workload in WORKLOADS for row in planned_rows(workload, scale)]
        for target in _TARGETS:
            bound = target.cpu if run.kind == "cpu" else target.gpu
            wanted = [r for r in plain if r.group in target.groups and r.ordered == target.ordered]
            values = _complete(run, wanted, target.value)
            if values and bound is not None:
                yield Verdict(target.name, scale, target.combine(values), bound)
        cliffs = [r for w in WORKLOADS for c in w.cliffs for r in planned_rows(w, scale, c)]
        for group in TARGETED:
            wanted = [row for row in cliffs if row.group == group and not row.exempt]
            if values := _complete(run, wanted, run.slowdown):
                yield Verdict(f"{group}, worst cliff", scale, max(values), _CLIFF_LIMIT, True)


def _model_verdicts(run: Run) -> Iterator[Verdict]:
    def against_eager(row: Row) -> float | None:
        return quotient(row.peers.get("torch", Timing()).seconds, row.ours.seconds)

    for name, group, value, bounds in (
        ("at batch 1, against PyTorch eager", "single", against_eager, (3.0, 1.2)),
        ("at batch 1", "single", lambda row: row.ratio, (1.0, 0.75)),
        ("in a batch", "batch", lambda row: row.ratio, (0.9, 0.75)),
    ):
        planned = [Row(suite="workloads", name=f"model-{m}-{group}", group="") for m in MODELS]
        if values := _complete(run, planned, value):
            yield Verdict(f"models {name}", 1.0, _mean(values), bounds[run.kind == "cpu"])
    planned = [
        Row(suite="workloads", name=f"model-{name}-{group}", group="")
        for name in MODELS
        for group in ("single", "batch")
    ]
    if values := _complete(run, planned, lambda row: row.opencl_ratio):
        yield Verdict("models, worst against OpenCL", 1.0, min(values), 1.2)


def _complete(run: Run, planned: list[Row], value: Callable[[Row], float | None]) -> list[float]:
    """The value of every planned row, or nothing if the run lacks one."""
    found = {(row.name, row.scale): row for row in run.rows}
    values = [value(found.get((row.name, row.scale), row)) for row in planned]
    return [] if None in values else list(filter(None, values))


def pays_from(series: list[Row], timing: Callable[[Row], Timing | None]) -> int | None:
    """The size from which every row of a sweep, in rising order, is faster than NumPy."""
    size = None
    for row in reversed(series):
        ours, numpy = (timing(row) or Timing()).seconds, row.peers.get("numpy", Timing()).seconds
        if ours is None or numpy is None or ours >= numpy:
            break
        size = row.elements
    return size
