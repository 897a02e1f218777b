"""Scatter on a CPU, where each index picks one element."""

from pathlib import Path

from acl_py.integers import round_up
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.geometry import (
    CPU_INDEX_SECONDS,
    LINE_BYTES,
    NO_MEAN,
    SINGLE_ELEMENTS,
    ScatterGeometry,
    ScatterJob,
    ignores_order,
    operands,
    reduce_macros,
)

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)


def _tables(job: ScatterJob, shape: ScatterGeometry) -> int:
    """How many tasks share the indices. Each must have far more to do than its table costs."""
    worthwhile = min(tasks(job, shape.count), shape.count // (4 * shape.slots))
    return max(1, worthwhile) if ignores_order(job) else 1


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    updates, indices, dst = operands(plan)
    tables, scan = _tables(job, shape), (shape.batch, shape.count)
    if tables == 1:
        arguments = (updates, indices, dst, *scan, shape.to_dst, shape.dst_start, 0)
        plan.launch(_PROGRAM, "points", min(shape.count, 1), *arguments, group=1)
        return
    size = round_up(shape.slots, LINE_BYTES) + LINE_BYTES  # no two share a cache line
    room = plan.scratch(tables * size * shape.itemsize)
    filling = (updates, indices, room, *scan, shape.to_slot, 0, size)
    plan.launch(_PROGRAM, "points", tables, *filling, group=1)
    merging = (room, tables, size, dst, shape.places, shape.slots)
    plan.launch(_PROGRAM, "merge_tables", tasks(job, tables * shape.slots), *merging, group=1)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    misses = shape.slots * shape.itemsize > 2**24  # beyond a typical last-level cache
    return shape.count * CPU_INDEX_SECONDS * (4 if misses else 1) / _tables(job, shape)


POINTS = Variant(
    name="points",
    summary="One tight loop over the indices, split among cores where order does not matter.",
    programs=(_PROGRAM,),
    rules=(SINGLE_ELEMENTS, NO_MEAN),
    plan=_plan,
    cost=_cost,
    suits="cpu",
)
