"""Scatter on a GPU where order does not matter, so that atomics will do."""

from acl_py.dtypes import FLOATS
from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import Program
from acl_py.kernels.plan import Plan, Value, resident
from acl_py.kernels.scatter.geometry import (
    GPU_LATENCY,
    SINGLE_ELEMENTS,
    Geometry,
    ScatterJob,
    chance_of_a_crowd,
    ignores_order,
    operands,
    program,
)
from acl_py.kernels.scatter.rules import dst, reduction, updates
from acl_py.kernels.variant import Variant, job
from acl_py.validate import Attribute, Rule, device, function

_ATOMIC = program("atomic.cl")
_BINNED = program("binned.cl")

_BATCH = 4  # elements that a work-item of atomic.cl takes at a time
_TABLE_BYTES = 32 * 1024  # the largest dst that a work-group keeps a copy of
_BIN_SIZE, _MAX_BINS, _BIN_GROUP, _DEALT = 2**13, 256, 512, 8  # as in binned.cl
_WAVES = 4  # times as many work-items as run at once, so that a slow one holds up little

# For cost estimates.
_CACHED_BYTES = 2**25  # a dst that stays in a large GPU's cache
_ADDRESS_SECONDS = 2e-9  # between two atomics on one address
_UNIT_BYTES, _SECTOR_SECONDS = 2048, 0.26e-9  # the span of a cache's atomic unit, and its pace


def _dense_bytes(job: ScatterJob) -> int:
    return int(job.config.dst.size * job.config.dst.dtype.itemsize)


def _sends_packs(job: ScatterJob, shape: Geometry) -> bool:
    """Older NVIDIA GPUs have no atomic for four floats, and are better off without packs."""
    if ignores_order(job) or shape.itemsize != 4 or 0 < job.device.ptx < 90:
        return False
    return shape.packs().one_aligned_row and shape.batch.linear


def send(job: ScatterJob, plan: Plan, sender: Program, *more: Value) -> None:
    """Launch a kernel that takes sending.cl's arguments, and then `more`."""
    shape = Geometry(job)
    kernel, plan.vector = ("by_pack", 4) if _sends_packs(job, shape) else ("by_element", 1)
    width, count = shape.width // plan.vector, shape.elements // plan.vector
    targets = (shape.batch, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, Divisor(width), count, *more)
    items = -(-count // _BATCH)
    plan.launch(sender, kernel, min(items, _WAVES * resident(job, items)), *arguments)


def sending_seconds(job: ScatterJob) -> float:
    """An estimate for atomics that seldom meet."""
    if not ignores_order(job) and not job.device.ptx:
        return float("inf")  # a compare-and-swap loop collapses when many indices are equal
    shape = Geometry(job)
    cached = _dense_bytes(job) <= _CACHED_BYTES
    scattered = shape.scattered_bytes(shape.count) * (0.5 if cached else 1.5)
    return job.seconds(nbytes=shape.elements * shape.itemsize + scattered)


def queueing_seconds(shape: Geometry, slots: int) -> float:
    """An estimate for how long atomics wait for each other, if spread evenly over `slots`."""
    block = shape.width * shape.itemsize
    units = max(1, slots * block / _UNIT_BYTES)
    return shape.count * max(_ADDRESS_SECONDS / slots, -(-block // 32) * _SECTOR_SECONDS / units)


def _cost_atomic(job: ScatterJob) -> float:
    shape = Geometry(job)
    risk = chance_of_a_crowd(job) * queueing_seconds(shape, 1)
    return sending_seconds(job) + queueing_seconds(shape, shape.slots) + risk


def _private_groups(job: ScatterJob, shape: Geometry) -> int:
    """Enough to fill the device, while each has several times its table's size to do."""
    each = max(4 * job.config.dst.size, _BATCH * job.group)
    return -(-resident(job, -(-shape.elements // each) * job.group) // job.group)


def _plan_private(job: ScatterJob, plan: Plan) -> None:
    shape, size = Geometry(job), job.config.dst.size
    blocks = (shape.block, Divisor(shape.width), shape.elements, shape.places)
    table = (plan.local(size * shape.itemsize), size)
    arguments = (*operands(plan), shape.batch, shape.to_slot, *blocks, *table)
    plan.launch(_ATOMIC, "privately", _private_groups(job, shape) * job.group, *arguments)


def _cost_private(job: ScatterJob) -> float:
    shape = Geometry(job)
    rounds = shape.elements / (max(1, _private_groups(job, shape)) * job.group * _BATCH)
    return job.seconds(nbytes=2 * shape.elements * shape.itemsize) + rounds * GPU_LATENCY


def _plan_binned(job: ScatterJob, plan: Plan) -> None:
    shape, size = Geometry(job), job.config.dst.size
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    count = -(-size // _BIN_SIZE)
    fair_share = shape.elements * min(_BIN_SIZE, size) // size
    capacity = (fair_share + fair_share // 8) // 64 * 64 + 64
    filled = plan.scratch(4 * count, zeroed=True)
    places, ranks = plan.scratch(2 * count * capacity), plan.scratch(4 * count * capacity)
    bins = (filled, places, ranks, capacity)
    dealing = (updates, indices, dst, shape.batch, shape.to_slot, shape.count)
    items = -(-shape.count // _DEALT)
    plan.launch(_BINNED, "deal", items, *dealing, shape.places, *bins, group=_BIN_GROUP)
    # As many work-groups as run at once, while each has more to read than its table holds.
    one_each = count * _BIN_GROUP
    parts = max(1, resident(job, one_each * (capacity // _BIN_SIZE)) // one_each)
    reducing = (dst, shape.places, *bins, parts)
    plan.launch(_BINNED, "reduce_bins", parts * one_each, *reducing, group=_BIN_GROUP)


def _cost_binned(job: ScatterJob) -> float:
    return job.seconds(nbytes=22 * Geometry(job).elements + 16 * job.config.dst.size, launches=3)


_WORDS = ("int32", "uint32", "float32")
_DOUBLE_WORDS = ("int64", "uint64", "float64")
_float_sum = dst.dtype.isin(FLOATS) & reduction.isin(("add", "sub"))

ANY_ORDER = Rule(
    "scatter.variant.any-order",
    _float_sum.implies(~Attribute("ordered")),
    why="a float sum by atomics needs ordered=False",
)
_ATOMIC_RULES = (
    Rule(
        "scatter.variant.atomic-dtype",
        dst.dtype.isin(_WORDS) | (dst.dtype.isin(_DOUBLE_WORDS) & device.atomics64),
        why="it needs atomics as wide as the dtype",
    ),
    Rule(
        "scatter.variant.atomic-reduction",
        reduction.isin(("add", "sub", "min", "max")),
        why="it needs a reduction that has an atomic",
    ),
)


_dst_bytes = function(_dense_bytes)(job)

PRIVATE = Variant(
    name="private",
    summary="Each work-group reduces into its own copy of a small dst in local memory.",
    programs=(_ATOMIC,),
    rules=(
        *_ATOMIC_RULES,
        Rule(
            "scatter.variant.no-float-sum",
            ~_float_sum,
            why="partial float sums round differently",
        ),
        Rule(
            "scatter.variant.small-dst",
            (_dst_bytes <= _TABLE_BYTES) & (_dst_bytes < device.local_memory),
            why="dst must fit in local memory",
        ),
    ),
    plan=_plan_private,
    cost=_cost_private,
    suits="gpu",
)
BINNED = Variant(
    name="binned",
    summary="Updates are dealt into bins, each for a part of dst that fits in local memory.",
    programs=(_BINNED,),
    rules=(
        SINGLE_ELEMENTS,
        Rule(
            "scatter.variant.extreme",
            reduction.isin(("min", "max")) & dst.dtype.isin(_WORDS),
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
    plan=_plan_binned,
    cost=_cost_binned,
    suits="gpu",
)
ATOMIC = Variant(
    name="atomic",
    summary="Each update goes straight to dst with an atomic.",
    programs=(_ATOMIC,),
    rules=(*_ATOMIC_RULES, ANY_ORDER),
    plan=lambda job, plan: send(job, plan, _ATOMIC),
    cost=_cost_atomic,
    suits="gpu",
)
