"""Scatter on a GPU into a small dst, which each work-group privatises."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, resident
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


def _private_groups(job: ScatterJob, shape: ScatterGeometry) -> int:
    """Enough to fill the device, while each has several times its table's size to do."""
    each = max(4 * job.config.dst.size, AT_ONCE * job.group)
    return ceildiv(resident(job, ceildiv(shape.elements, each) * job.group), job.group)


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape, size = ScatterGeometry(job), job.config.dst.size
    blocks = (shape.block, Divisor(shape.width), shape.elements, shape.places)
    table = (plan.local(size * shape.itemsize), size)
    arguments = (*operands(plan), shape.batch, shape.to_slot, *blocks, *table)
    plan.launch(_PROGRAM, "privatised", _private_groups(job, shape) * job.group, *arguments)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    rounds = shape.elements / (max(1, _private_groups(job, shape)) * job.group * AT_ONCE)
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
