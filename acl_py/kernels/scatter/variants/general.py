"""What runs any scatter on any device."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.geometry import (
    GPU_LATENCY,
    ScatterGeometry,
    ScatterJob,
    operands,
    reduce_macros,
)

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros, wide=True)

_MOST_DIGIT_BITS = 11  # a core's cache holds the end of so many digits' runs
_GPU_STRIP, _CPU_STRIP = 32, 128  # as in general.cl


def _plan_mean(shape: ScatterGeometry, plan: Plan, strip: int) -> None:
    updates, indices, dst = operands(plan)
    key_bits = shape.slots.bit_length()
    passes = ceildiv(key_bits, _MOST_DIGIT_BITS)
    digit_bits = ceildiv(key_bits, passes)
    pairs = [plan.scratch(16 * shape.count) for _ in range(2)]
    digits = (plan.scratch(8 * (2**digit_bits + 1)), passes, digit_bits)
    sorting: tuple[Value, ...] = (indices, shape.batch, shape.count, shape.to_slot, *pairs, *digits)
    plan.launch(_PROGRAM, "sort_alone", 1, *sorting, group=1)
    rows, (length, steps) = shape.block.rows()
    per_row = ceildiv(length, strip)
    runs: tuple[Value, ...] = (updates, dst, pairs[passes % 2], shape.count, shape.places)
    blocks: tuple[Value, ...] = (
        rows,
        length,
        *steps,
        Divisor(rows.count * per_row),
        Divisor(per_row),
    )
    plan.launch(_PROGRAM, "average", shape.count * rows.count * per_row, *runs, *blocks)


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    if job.config.reduction == "mean":
        if shape.count:
            _plan_mean(shape, plan, _GPU_STRIP if job.gpu else _CPU_STRIP)
        return
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, shape.width)
    plan.launch(_PROGRAM, "general", shape.width if shape.count else 0, *arguments)


def _cost(job: ScatterJob) -> float:
    if not job.gpu:
        return float("inf")  # the CPU variants are never slower, and save compiling this
    shape = ScatterGeometry(job)
    steps = shape.count + (
        min(shape.slots, 2**_MOST_DIGIT_BITS) if job.config.reduction == "mean" else 0
    )
    return job.seconds(nbytes=6 * shape.elements * shape.itemsize) + steps * GPU_LATENCY


GENERAL = Variant(
    name="general",
    summary="Each work-item takes one element of the block through all the indices, or for a mean "
    "through a sorted run of them.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=_cost,
)
