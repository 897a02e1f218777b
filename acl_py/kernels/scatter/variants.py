"""Scatter's variants, and the general one that ends the table."""

from acl_py.kernels.addressing import Divisor
from acl_py.kernels.plan import Plan, Value
from acl_py.kernels.scatter.atomic_variants import ATOMIC, BINNED, PRIVATE
from acl_py.kernels.scatter.cpu_variants import OWNER, POINTS
from acl_py.kernels.scatter.crowd_variant import CROWD
from acl_py.kernels.scatter.geometry import GPU_LATENCY, Geometry, ScatterJob, operands, program
from acl_py.kernels.scatter.ordered_variants import SORT, WINNER
from acl_py.kernels.variant import Variant

_GENERAL = program("general.cl", wide=True)

_MOST_DIGIT_BITS = 11  # a core's cache holds the end of so many digits' runs
_STRIP = 32  # as in general.cl


def _plan_mean(shape: Geometry, plan: Plan) -> None:
    updates, indices, dst = operands(plan)
    key_bits = shape.slots.bit_length()
    passes = -(-key_bits // _MOST_DIGIT_BITS)
    digit_bits = -(-key_bits // passes)
    pairs = [plan.scratch(16 * shape.count) for _ in range(2)]
    digits = (plan.scratch(8 * (2**digit_bits + 1)), passes, digit_bits)
    sorting: tuple[Value, ...] = (indices, shape.batch, shape.count, shape.to_slot, *pairs, *digits)
    plan.launch(_GENERAL, "sort_alone", 1, *sorting, group=1)
    rows, (length, steps) = shape.block.rows()
    per_row = -(-length // _STRIP)
    runs: tuple[Value, ...] = (updates, dst, pairs[passes % 2], shape.count, shape.places)
    blocks: tuple[Value, ...] = (
        rows,
        length,
        *steps,
        Divisor(rows.count * per_row),
        Divisor(per_row),
    )
    plan.launch(_GENERAL, "average", shape.count * rows.count * per_row, *runs, *blocks)


def _plan_general(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    if job.config.reduction == "mean":
        if shape.count:
            _plan_mean(shape, plan)
        return
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, shape.width)
    plan.launch(_GENERAL, "general", shape.width if shape.count else 0, *arguments)


def _cost_general(job: ScatterJob) -> float:
    if not job.gpu:
        return float("inf")  # the CPU variants are never slower, and save compiling this
    shape = Geometry(job)
    steps = shape.count + (
        min(shape.slots, 2**_MOST_DIGIT_BITS) if job.config.reduction == "mean" else 0
    )
    return job.seconds(nbytes=6 * shape.elements * shape.itemsize) + steps * GPU_LATENCY


GENERAL = Variant(
    name="general",
    summary="Each work-item takes one element of the block through all the indices, or for a mean "
    "through a sorted run of them.",
    programs=(_GENERAL,),
    plan=_plan_general,
    cost=_cost_general,
)
VARIANTS = (PRIVATE, BINNED, ATOMIC, CROWD, WINNER, SORT, POINTS, OWNER, GENERAL)
