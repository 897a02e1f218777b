"""Ordered updates of single elements on a GPU, with a pass of the sort saved."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, resident
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.config import dst
from acl_py.kernels.scatter.geometry import (
    SINGLE_ELEMENTS,
    ScatterGeometry,
    ScatterJob,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter.variants.sort import SORT, Sorting
from acl_py.validate import Rule

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_BIN, _TEAM = 256, 32  # as in sort_bins.cl
_LONG = 1024  # a bin is long past so many updates, or that fraction of all if it is more
_MORE_LAUNCHES = 6  # than `sort` has


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    if not shape.count:
        return
    sorting, left = Sorting(job, plan, shape), plan.scratch(job.word, zeroed=True)
    sorting.make()
    sorting.sort(shape.slots, unit=_BIN)
    bins, longest = ceildiv(shape.slots, _BIN), max(_LONG, shape.count // _LONG)
    starts = plan.scratch((bins + 1) * job.word)
    plan.launch(_PROGRAM, "find_bins", bins + 1, *sorting.pairs, bins, longest, starts, left)
    updates, _, target = operands(plan)
    own = sorting.pairs.items, shape.places, shape.slots, longest, starts, left
    plan.launch(_PROGRAM, "apply_bins", bins * _TEAM, updates, target, *own, group=_TEAM)
    sorting.pairs = sorting.pairs._replace(live=left)
    sorting.sort(_BIN)
    sorting.apply(most=resident(job, MAX_ITEMS))


def _cost(job: ScatterJob) -> float:
    """It saves a pass but reads all of dst, and needs bins enough to fill the device."""
    shape = ScatterGeometry(job)
    if shape.slots // _BIN * _TEAM < resident(job, MAX_ITEMS) // 2:
        return float("inf")
    nbytes = shape.slots * shape.itemsize - 10 * shape.count * job.word
    return SORT.cost(job) + job.seconds(nbytes=nbytes, launches=_MORE_LAUNCHES)


SORT_BINS = Variant(
    name="sort_bins",
    summary="As `sort`, but each bin of 256 slots is finished in local memory.",
    programs=(*SORT.programs, _PROGRAM),
    rules=(
        SINGLE_ELEMENTS,
        *SORT.rules,
        Rule(
            "scatter.variant.bin-count",
            dst.size <= MAX_ITEMS // _TEAM * _BIN,
            why="its bins must fit in one launch",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
