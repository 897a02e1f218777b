"""Scatter on a CPU: a task for each core, and no atomics."""

from acl_py.kernels.plan import Plan, tasks
from acl_py.kernels.scatter.geometry import (
    LINE_BYTES,
    NO_MEAN,
    SINGLE_ELEMENTS,
    Geometry,
    ScatterJob,
    ignores_order,
    operands,
    program,
)
from acl_py.kernels.variant import Variant

_OWNER = program("owner.cl")
_POINTS = program("points.cl")

_STRIP_BYTES = 8192  # the narrowest part of a row that is worth a core of its own
_CPU_INDEX_SECONDS = 1.5e-9


def _plan_owner(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    rows, (length, (dst_step, updates_step)) = shape.block.rows()
    cores = tasks(job, shape.elements)
    strips = max(1, min(cores, length * shape.itemsize // _STRIP_BYTES))
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (
        *operands(plan),
        *targets,
        rows,
        rows.count,
        length,
        dst_step,
        updates_step,
        strips,
    )
    plan.run_tasks(_OWNER, "own", cores // strips * strips, *arguments)


def _cost_owner(job: ScatterJob) -> float:
    shape = Geometry(job)
    applying = job.seconds(nbytes=shape.scattered_bytes(shape.count)) / 2
    return 2 * shape.count * _CPU_INDEX_SECONDS + applying


def _tables(job: ScatterJob, shape: Geometry) -> int:
    """How many tasks share the indices. Each must have far more to do than its table costs."""
    worthwhile = min(tasks(job, shape.count), shape.count // (4 * shape.slots))
    return max(1, worthwhile) if ignores_order(job) else 1


def _plan_points(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    updates, indices, dst = operands(plan)
    tables, scan = _tables(job, shape), (shape.batch, shape.count)
    if tables == 1:
        arguments = (updates, indices, dst, *scan, shape.to_dst, shape.dst_start, 0)
        plan.launch(_POINTS, "points", min(shape.count, 1), *arguments, group=1)
        return
    size = -(-shape.slots // LINE_BYTES) * LINE_BYTES + LINE_BYTES  # no two share a cache line
    room = plan.scratch(tables * size * shape.itemsize)
    filling = (updates, indices, room, *scan, shape.to_slot, 0, size)
    plan.launch(_POINTS, "points", tables, *filling, group=1)
    merging = (room, tables, size, dst, shape.places, shape.slots)
    plan.launch(_POINTS, "merge_tables", tasks(job, tables * shape.slots), *merging, group=1)


def _cost_points(job: ScatterJob) -> float:
    shape = Geometry(job)
    misses = shape.slots * shape.itemsize > 2**24  # beyond a typical last-level cache
    return shape.count * _CPU_INDEX_SECONDS * (4 if misses else 1) / _tables(job, shape)


POINTS = Variant(
    name="points",
    summary="One tight loop over the indices, split among cores where order does not matter.",
    programs=(_POINTS,),
    rules=(SINGLE_ELEMENTS, NO_MEAN),
    plan=_plan_points,
    cost=_cost_points,
    suits="cpu",
)
OWNER = Variant(
    name="owner",
    summary="Each core owns part of dst, scans the indices and applies its own in order.",
    programs=(_OWNER,),
    rules=(NO_MEAN,),
    plan=_plan_owner,
    cost=_cost_owner,
    suits="cpu",
)
