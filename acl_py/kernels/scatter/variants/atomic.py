"""Scatter on a GPU where order does not matter, so that atomics will do."""

from pathlib import Path

from acl_py.dtypes import FLOATS
from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, Value, resident
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.config import dst, reduction
from acl_py.kernels.scatter.geometry import (
    ScatterGeometry,
    ScatterJob,
    chance_of_a_hot_slot,
    ignores_order,
    operands,
    reduce_macros,
)
from acl_py.validate import Attribute, Rule, device

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

AT_ONCE = 4  # elements that a work-item of atomic_updates.cl takes at a time
_WAVES = 4  # times as many work-items as run at once, so that a slow one holds up little

# For cost estimates.
_CACHED_BYTES = 2**25  # a dst that stays in a large GPU's cache
_ADDRESS_SECONDS = 2e-9  # between two atomics on one address
_UNIT_BYTES, _SECTOR_SECONDS = 2048, 0.26e-9  # the span of a cache's atomic unit, and its pace


def dense_bytes(job: ScatterJob) -> int:
    return int(job.config.dst.size * job.config.dst.dtype.itemsize)


def _sends_packs(job: ScatterJob, shape: ScatterGeometry) -> bool:
    """Older NVIDIA GPUs have no atomic for four floats, and are better off without packs."""
    if ignores_order(job) or shape.itemsize != 4 or 0 < job.device.ptx < 90:
        return False
    return shape.packs().one_aligned_row and shape.batch.linear


def send(job: ScatterJob, plan: Plan, sender: Program, *more: Value) -> None:
    """Launch a kernel that takes atomic_updates.cl's arguments, and then `more`."""
    shape = ScatterGeometry(job)
    kernel, plan.vector = ("by_pack", 4) if _sends_packs(job, shape) else ("by_element", 1)
    width, count = shape.width // plan.vector, shape.elements // plan.vector
    targets = (shape.batch, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, Divisor(width), count, *more)
    items = ceildiv(count, AT_ONCE)
    plan.launch(sender, kernel, min(items, _WAVES * resident(job, items)), *arguments)


def sending_seconds(job: ScatterJob) -> float:
    """An estimate for atomics that seldom meet."""
    if not ignores_order(job) and not job.device.ptx:
        return float("inf")  # a compare-and-swap loop collapses when many indices are equal
    shape = ScatterGeometry(job)
    cached = dense_bytes(job) <= _CACHED_BYTES
    scattered = shape.scattered_bytes(shape.count) * (0.5 if cached else 1.5)
    return job.seconds(nbytes=shape.elements * shape.itemsize + scattered)


def queueing_seconds(shape: ScatterGeometry, slots: int) -> float:
    """An estimate for how long atomics wait for each other, if spread evenly over `slots`."""
    block = shape.width * shape.itemsize
    units = max(1, slots * block / _UNIT_BYTES)
    return shape.count * max(_ADDRESS_SECONDS / slots, ceildiv(block, 32) * _SECTOR_SECONDS / units)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    risk = chance_of_a_hot_slot(job) * queueing_seconds(shape, 1)
    return sending_seconds(job) + queueing_seconds(shape, shape.slots) + risk


WORD_DTYPES = ("int32", "uint32", "float32")
_DOUBLE_WORD_DTYPES = ("int64", "uint64", "float64")
float_sum = dst.dtype.isin(FLOATS) & reduction.isin(("add", "sub"))

ANY_ORDER = Rule(
    "scatter.variant.any-order",
    float_sum.implies(~Attribute("ordered")),
    why="a float sum by atomics needs ordered=False",
)
ATOMIC_RULES = (
    Rule(
        "scatter.variant.atomic-dtype",
        dst.dtype.isin(WORD_DTYPES) | (dst.dtype.isin(_DOUBLE_WORD_DTYPES) & device.atomics64),
        why="it needs atomics as wide as the dtype",
    ),
    Rule(
        "scatter.variant.atomic-reduction",
        reduction.isin(("add", "sub", "min", "max")),
        why="it needs a reduction that has an atomic",
    ),
)
ATOMIC = Variant(
    name="atomic",
    summary="Each update goes straight to dst with an atomic.",
    programs=(_PROGRAM,),
    rules=(*ATOMIC_RULES, ANY_ORDER),
    plan=lambda job, plan: send(job, plan, _PROGRAM),
    cost=_cost,
    suits="gpu",
)
