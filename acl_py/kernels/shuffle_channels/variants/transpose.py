"""A shuffle on a GPU whose src and dst have different innermost axes."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.core.job import GROUP, Job, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, job, needs_local_memory
from acl_py.kernels.shuffle_channels.geometry import (
    PACK,
    copy_seconds,
    itemsize_of,
    operands,
    src_bits,
    transposed_walks,
    walk_of,
)
from acl_py.validate import Rule, function

_SIDE = 64  # of transpose.cl's squares


def _side(job: Job[Any]) -> int:
    """A square takes at most 17 KiB of local memory."""
    return _SIDE // 2 if itemsize_of(job) == 8 else _SIDE


_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"),
    lambda job: src_bits(job) | {"SIDE": _side(job), "GROUP": GROUP},
)


def _is_a_transpose(job: Job[Any]) -> bool:
    return transposed_walks(walk_of(job)) is not None and _squares(job)[-1] * GROUP <= MAX_ITEMS


def _squares(job: Job[Any]) -> tuple[Walk, Walk, int, int]:
    """The two walks, how many squares lie along the first, and how many there are."""
    walks = transposed_walks(walk_of(job))
    assert walks is not None
    across, down = (ceildiv(walk.count, _side(job)) for walk in walks)
    return *walks, across, across * down


def _plan(job: Job[Any], plan: Plan) -> None:
    columns, rows, across, squares = _squares(job)
    arguments = (*operands(plan), columns, columns.count, rows, rows.count, Divisor(across))
    plan.launch(_PROGRAM, "transpose", squares * GROUP, *arguments, group=GROUP)


def _cost(job: Job[Any]) -> float:
    _, rows, _, squares = _squares(job)
    covered = squares * _side(job) ** 2 / job.config.dst.size
    # Short runs of src leave much of each load unused.
    least = 2 if rows.axes[-1].size * itemsize_of(job) < PACK else 1.25
    return copy_seconds(job, max(least, 2.5 * covered / itemsize_of(job)))


TRANSPOSE = Variant(
    name="transpose",
    aliases=("turn",),
    summary="A work-group reads a square in src's order, and writes it in dst's.",
    programs=(_PROGRAM,),
    rules=(
        FULL_GROUPS,
        needs_local_memory(19),
        Rule(
            "shuffle_channels.variant.crossed",
            function(_is_a_transpose)(job),
            why="src and dst must have different innermost axes, and few enough squares",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
