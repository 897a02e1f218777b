"""Min and max on a GPU, with the updates first partitioned by their part of dst."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, resident
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.config import dst, reduction, updates
from acl_py.kernels.scatter.geometry import (
    SINGLE_ELEMENTS,
    ScatterGeometry,
    ScatterJob,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter.variants.atomic import WORD_DTYPES
from acl_py.validate import Rule, device

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_BIN_SIZE, _MAX_BINS, _BIN_GROUP, _UPDATES_EACH = 2**13, 256, 512, 8  # as in binned.cl


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape, size = ScatterGeometry(job), job.config.dst.size
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    count = ceildiv(size, _BIN_SIZE)
    fair_share = shape.elements * min(_BIN_SIZE, size) // size
    capacity = (fair_share + fair_share // 8) // 64 * 64 + 64
    filled = plan.scratch(4 * count, zeroed=True)
    places, ranks = plan.scratch(2 * count * capacity), plan.scratch(4 * count * capacity)
    bins = (filled, places, ranks, capacity)
    partitioning = (updates, indices, dst, shape.batch, shape.to_slot, shape.count)
    items = ceildiv(shape.count, _UPDATES_EACH)
    plan.launch(_PROGRAM, "partition", items, *partitioning, shape.places, *bins, group=_BIN_GROUP)
    # As many work-groups as run at once, while each has more to read than its table holds.
    one_each = count * _BIN_GROUP
    parts = max(1, resident(job, one_each * (capacity // _BIN_SIZE)) // one_each)
    reducing = (dst, shape.places, *bins, parts)
    plan.launch(_PROGRAM, "reduce_bins", parts * one_each, *reducing, group=_BIN_GROUP)


def _cost(job: ScatterJob) -> float:
    return job.seconds(
        nbytes=22 * ScatterGeometry(job).elements + 16 * job.config.dst.size, launches=3
    )


BINNED = Variant(
    name="binned",
    summary="Updates are partitioned into bins, each for a part of dst that fits in local memory.",
    programs=(_PROGRAM,),
    rules=(
        SINGLE_ELEMENTS,
        Rule(
            "scatter.variant.extreme",
            reduction.isin(("min", "max")) & dst.dtype.isin(WORD_DTYPES),
            why="it takes the min or max of 32-bit elements",
        ),
        Rule(
            "scatter.variant.bins",
            (dst.size <= _MAX_BINS * _BIN_SIZE) & (updates.size <= 2**30),
            why="dst must fit in its bins, and the updates in one launch",
        ),
        Rule(
            "scatter.variant.large-groups",
            (device.max_group >= _BIN_GROUP) & (device.local_memory >= 36 * 1024),
            why="it needs large work-groups and 36 KiB of local memory",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
