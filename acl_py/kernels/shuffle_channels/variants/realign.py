"""A shuffle on a GPU of rows at any alignment, with aligned loads and stores."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.shuffle_channels.geometry import (
    PACK,
    PACK_REPEATS,
    Periods,
    copy_seconds,
    fills,
    itemsize_of,
    operands,
    src_bits,
    walk_of,
)
from acl_py.validate import Rule, function

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"), lambda job: src_bits(job) | {"REPEATS": PACK_REPEATS}
)


def _rows_hold_a_pack(job: Job[Any]) -> bool:
    length, steps = walk_of(job).axes[-1]
    return steps == (1, 1) and length * itemsize_of(job) >= PACK


def _dense_and_aligned(job: Job[Any]) -> bool:
    src = Walk.over(job.config.src.region, any_order=True)
    return fills(walk_of(job)) and fills(src) and job.aligned("src", "dst")


def _plan(job: Job[Any], plan: Plan) -> None:
    walk = walk_of(job)
    rows, (length, _) = walk.rows()
    plan.vector = lanes = PACK // itemsize_of(job)
    lead = -walk.starts[0] % lanes
    packs = ceildiv(walk.count - lead, lanes)
    periods = Periods.of(walk, packs, lanes, itemsize_of(job), PACK_REPEATS, lanes)
    arguments = (*operands(plan), rows, Divisor(length), walk.count, lead, periods)
    plan.launch(_PROGRAM, "realign", periods.items, *arguments)


REALIGN = Variant(
    name="realign",
    aliases=("splice",),
    summary="Each 16 bytes of dst are cut from aligned 16-byte loads of at most two rows.",
    programs=(_PROGRAM,),
    rules=(
        Rule(
            "shuffle_channels.variant.rows",
            function(_rows_hold_a_pack)(job),
            why="src and dst must share contiguous rows of at least 16 bytes",
        ),
        Rule(
            "shuffle_channels.variant.dense",
            function(_dense_and_aligned)(job),
            why="src and dst must have no gaps, in buffers that are aligned to 16 bytes",
        ),
    ),
    plan=_plan,
    cost=lambda job: copy_seconds(job, 1.15),
    suits="gpu",
)
