"""Scatter on a CPU, where each core owns part of dst and needs no atomics."""

from pathlib import Path

from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.geometry import (
    CPU_INDEX_SECONDS,
    NO_MEAN,
    ScatterGeometry,
    ScatterJob,
    operands,
    reduce_macros,
)

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_STRIP_BYTES = 8192  # the narrowest part of a row that is worth a core of its own


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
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
    plan.run_tasks(_PROGRAM, "owner", cores // strips * strips, *arguments)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    applying = job.seconds(nbytes=shape.scattered_bytes(shape.count)) / 2
    return 2 * shape.count * CPU_INDEX_SECONDS + applying


OWNER = Variant(
    name="owner",
    summary="Each core owns part of dst, scans the indices and applies its own in order.",
    programs=(_PROGRAM,),
    rules=(NO_MEAN,),
    plan=_plan,
    cost=_cost,
    suits="cpu",
)
