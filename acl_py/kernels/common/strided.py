"""The host half of strided.cl."""

from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan, Value

_ITEMS_PER_CORE = 8  # so that cores that start late take fewer
_LEAST_WORK = 2**13  # elements that are worth a work-item of a CPU


def width(job: Job[Any]) -> int:
    """How many elements of src a work-item handles together."""
    return max(4, 16 // int(job.config.src.dtype.itemsize)) if job.gpu else 16


def is_packed(job: Job[Any], along: Axis, others: Walk) -> bool:
    """Whether the first two operands' runs `along` an axis can be moved as vectors.

    `others` is the walk of those two over all their other axes.
    """
    if along.strides[:2] != (1, 1):
        return False
    lanes = 16 // job.config.src.dtype.itemsize
    is_aligned = job.aligned(*job.config.operands) and others.multiple_of(lanes)
    return not job.gpu or (is_aligned and along.size % width(job) == 0)


def launch_shared(
    job: Job[Any], plan: Plan, program: Program, kernel: str, count: int, *arguments: Value
) -> None:
    """Launch a kernel that goes through `count` things by FOR_MINE."""
    if job.gpu:
        plan.launch(program, kernel, count, *arguments)
        return
    work = max(info.size for info in job.config.operands.values())
    items = min(count, job.device.compute_units * _ITEMS_PER_CORE, ceildiv(work, _LEAST_WORK))
    plan.launch(program, kernel, items, *arguments, group=1)
