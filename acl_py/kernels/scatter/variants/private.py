"""Scatter on a GPU into a small dst, which each work-group privatises."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, larger_group, resident
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.scatter.geometry import (
    GPU_LATENCY,
    ScatterGeometry,
    ScatterJob,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter.variants.atomic import AT_ONCE, ATOMIC_RULES, dense_bytes, float_sum
from acl_py.validate import Rule, device, function

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_TABLE_BYTES = 32 * 1024  # the largest dst that a work-group keeps a copy of
_LARGE_GROUP, _PLENTY = 1024, 16  # work-items, and elements for each


def _launch_size(job: ScatterJob, shape: ScatterGeometry) -> tuple[int, int]:
    """Enough work-items to fill the device, while each group has several tables' worth to do.

    The groups' merges queue at dst, so where there is plenty to do they are large, and so fewer.
    """
    is_plenty = shape.elements >= _LARGE_GROUP * _PLENTY * job.device.compute_units
    is_large = is_plenty and _is_in_runs(job, shape)
    group = larger_group(job, _LARGE_GROUP) if is_large else job.group
    each = max(4 * job.config.dst.size, AT_ONCE * group)
    return resident(job, ceildiv(shape.elements, each) * group), group


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape, size = ScatterGeometry(job), job.config.dst.size
    blocks = (shape.block, Divisor(shape.width), shape.elements, shape.places)
    table = (plan.local(size * shape.itemsize), size)
    arguments = (*operands(plan), shape.batch, shape.to_slot, *blocks, *table)
    kernel = "privatised_runs" if _is_in_runs(job, shape) else "privatised"
    items, group = _launch_size(job, shape)
    plan.launch(_PROGRAM, kernel, items, *arguments, group=group)


def _is_in_runs(job: ScatterJob, shape: ScatterGeometry) -> bool:
    indices = job.config.indices
    is_plain = shape.width == indices.sizes[-1] == 1 and indices.dtype.name in ("int32", "int64")
    return is_plain and shape.batch.in_runs(4) and job.aligned("updates", "indices", to=32)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    rounds = shape.elements / (max(1, _launch_size(job, shape)[0]) * AT_ONCE)
    return job.seconds(nbytes=2 * shape.elements * shape.itemsize) + rounds * GPU_LATENCY


_dst_bytes = function(dense_bytes)(job)

PRIVATE = Variant(
    name="private",
    summary="Each work-group reduces into its own copy of a small dst in local memory.",
    programs=(_PROGRAM,),
    rules=(
        *ATOMIC_RULES,
        Rule(
            "scatter.variant.no-float-sum",
            ~float_sum,
            why="partial float sums round differently",
        ),
        Rule(
            "scatter.variant.small-dst",
            (_dst_bytes <= _TABLE_BYTES) & (_dst_bytes < device.local_memory),
            why="dst must fit in local memory",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
