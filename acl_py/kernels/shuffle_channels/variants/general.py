"""What runs any shuffle on any device."""

import math
from pathlib import Path
from typing import Any

from acl_py.kernels.common.addressing import Axis, Divisor, Walk
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.shuffle_channels.geometry import (
    LINE,
    PACK,
    PACK_REPEATS,
    Periods,
    copy_seconds,
    fills,
    itemsize_of,
    operands,
    transposed_walks,
    walk_of,
)

_WARP = 32
_PARTS = 4  # elements of 1 or 2 bytes that general.cl joins into a store
_REPEATS = 8  # periods for a work-item

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"),
    lambda job: {"REPEATS": _REPEATS, "PACK_REPEATS": PACK_REPEATS},
)


def _in_units(job: Job[Any], walk: Walk) -> tuple[Walk, int]:
    """The walk in the widest aligned units that its rows are made of, and their size in bytes."""
    itemsize = job.config.src.dtype.itemsize
    rows, (length, steps) = walk.rows()
    for unit in (16, 8, 4, 2):
        n = unit // itemsize
        whole = n > 1 and steps == (1, 1) and length % n == 0 and rows.multiple_of(n)
        if whole and job.aligned("src", "dst", to=unit):
            axes = [Axis(size, (a // n, b // n)) for size, (a, b) in walk.axes[:-1]]
            starts = tuple(start // n for start in walk.starts)
            return Walk(starts, (*axes, Axis(length // n, steps))), unit
    return walk, itemsize


def _plan(job: Job[Any], plan: Plan) -> None:
    walk, unit = _in_units(job, walk_of(job))
    whole_words = walk.count % _PARTS == 0 and walk.starts[0] % _PARTS == 0 and fills(walk)
    joins = unit <= 2 and whole_words and job.aligned("dst", to=unit * _PARTS)
    kernel, parts = (f"join_{unit}", _PARTS) if joins else (f"move_{unit}", 1)
    repeats = PACK_REPEATS if unit == PACK else _REPEATS
    periods = Periods.of(walk, walk.count // parts, parts, unit, repeats)
    run = Walk.over(job.config.dst.region, any_order=True).axes[-1].size * itemsize_of(job) // unit
    arguments = (*operands(plan), walk, periods, not fills(walk), Divisor(run))
    plan.launch(_PROGRAM, kernel, periods.items, *arguments)
    plan.vector = unit * parts // itemsize_of(job)


def _cost(job: Job[Any]) -> float:
    if not job.gpu:
        return math.inf
    walk, unit = _in_units(job, walk_of(job))
    # A warp's load takes a transaction for each line of src that it touches.
    walks, spread = transposed_walks(walk), min(1, abs(walk.axes[-1].strides[1]) * unit / LINE)
    lines = min(_WARP, walks[0].count) * spread if walks else 1
    return copy_seconds(job, max(1 + 0.8 / unit, lines / (3.5 * unit)))


GENERAL = Variant(
    name="general",
    summary="A work-item finds its offsets once, and reuses them along the outermost axis.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=_cost,
)
