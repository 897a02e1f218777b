"""ShuffleChannels' variants: when each can run, what it costs and what it launches."""

import enum
import math
from pathlib import Path
from typing import Any

from acl_py.kernels.addressing import Axis, Divisor, Walk
from acl_py.kernels.job import GROUP, Job, Program, element
from acl_py.kernels.plan import MAX_ITEMS, Plan, Value, tasks
from acl_py.kernels.shuffle.geometry import LINE, Periods, crossed, fills, in_units, walk_of
from acl_py.kernels.variant import FULL_GROUPS, Variant, job
from acl_py.kernels.words import Words
from acl_py.validate import Rule, function

_PACK = 16  # bytes
_WARP = 32
_PARTS = 4  # elements of 1 or 2 bytes that general.cl joins into a store
_REPEATS, _PACK_REPEATS = 8, 2  # periods for a work-item, and for one that stores 16 bytes
_SIDE = 64  # of turn.cl's squares
_PLANES_PER_TASK = 8  # with fewer, whole planes would not share out evenly
_SHORT_STACK = 16


def _bits(job: Job[Any]) -> dict[str, int | str]:
    return element(job.config.src.dtype, bits_only=True)


_HERE = Path(__file__).parent
_GENERAL = Program(
    _HERE / "general.cl", lambda job: {"REPEATS": _REPEATS, "PACK_REPEATS": _PACK_REPEATS}
)
_SPLICE = Program(_HERE / "splice.cl", lambda job: _bits(job) | {"REPEATS": _PACK_REPEATS})
_TURN = Program(_HERE / "turn.cl", lambda job: _bits(job) | {"SIDE": _side(job), "GROUP": GROUP})
_PLANES = Program(_HERE / "planes.cl", _bits, wide=True)


def _operands(plan: Plan) -> tuple[Value, Value]:
    return plan.operand("src"), plan.operand("dst")


def _itemsize(job: Job[Any]) -> int:
    return int(job.config.src.dtype.itemsize)


def _seconds(job: Job[Any], slowdown: float) -> float:
    return job.seconds(nbytes=slowdown * 2 * job.config.dst.size * _itemsize(job))


def _plan_general(job: Job[Any], plan: Plan) -> None:
    walk, unit = in_units(job, walk_of(job))
    whole_words = walk.count % _PARTS == 0 and walk.starts[0] % _PARTS == 0 and fills(walk)
    joins = unit <= 2 and whole_words and job.aligned("dst", to=unit * _PARTS)
    kernel, parts = (f"join_{unit}", _PARTS) if joins else (f"move_{unit}", 1)
    repeats = _PACK_REPEATS if unit == _PACK else _REPEATS
    periods = Periods.of(walk, walk.count // parts, parts, unit, repeats)
    run = Walk.over(job.config.dst.region, any_order=True).axes[-1].size * _itemsize(job) // unit
    arguments = (*_operands(plan), walk, periods, not fills(walk), Divisor(run))
    plan.launch(_GENERAL, kernel, periods.items, *arguments)
    plan.vector = unit * parts // _itemsize(job)


def _cost_general(job: Job[Any]) -> float:
    if not job.gpu:
        return math.inf
    walk, unit = in_units(job, walk_of(job))
    # A warp's load takes a turn for each line of src that it touches.
    walks, spread = crossed(walk), min(1, abs(walk.axes[-1].strides[1]) * unit / LINE)
    lines = min(_WARP, walks[0].count) * spread if walks else 1
    return _seconds(job, max(1 + 0.8 / unit, lines / (3.5 * unit)))


def _rows_hold_a_pack(job: Job[Any]) -> bool:
    length, steps = walk_of(job).axes[-1]
    return steps == (1, 1) and length * _itemsize(job) >= _PACK


def _dense_and_aligned(job: Job[Any]) -> bool:
    src = Walk.over(job.config.src.region, any_order=True)
    return fills(walk_of(job)) and fills(src) and job.aligned("src", "dst")


def _plan_splice(job: Job[Any], plan: Plan) -> None:
    walk = walk_of(job)
    rows, (length, _) = walk.rows()
    plan.vector = lanes = _PACK // _itemsize(job)
    lead = -walk.starts[0] % lanes
    packs = -(-(walk.count - lead) // lanes)
    periods = Periods.of(walk, packs, lanes, _itemsize(job), _PACK_REPEATS, lanes)
    arguments = (*_operands(plan), rows, Divisor(length), walk.count, lead, periods)
    plan.launch(_SPLICE, "splice", periods.items, *arguments)


def _crossed(job: Job[Any]) -> bool:
    return crossed(walk_of(job)) is not None and _squares(job)[-1] * GROUP <= MAX_ITEMS


def _side(job: Job[Any]) -> int:
    """A square must fit in the 32 KiB of local memory that every device has."""
    return _SIDE // 2 if _itemsize(job) == 8 else _SIDE


def _squares(job: Job[Any]) -> tuple[Walk, Walk, int, int]:
    """The two walks, how many squares lie along the first, and how many there are."""
    walks = crossed(walk_of(job))
    assert walks is not None
    across, down = (-(-walk.count // _side(job)) for walk in walks)
    return *walks, across, across * down


def _plan_turn(job: Job[Any], plan: Plan) -> None:
    columns, rows, across, squares = _squares(job)
    arguments = (*_operands(plan), columns, columns.count, rows, rows.count, Divisor(across))
    plan.launch(_TURN, "turn", squares * GROUP, *arguments, group=GROUP)


def _cost_turn(job: Job[Any]) -> float:
    _, rows, _, squares = _squares(job)
    covered = squares * _side(job) ** 2 / job.config.dst.size
    # Short runs of src leave much of each load unused.
    least = 2 if rows.axes[-1].size * _itemsize(job) < _PACK else 1.25
    return _seconds(job, max(least, 2.5 * covered / _itemsize(job)))


class _Pattern(enum.IntEnum):
    STRIDED, ROWS, INTERLEAVE, SEPARATE = range(4)

    @classmethod
    def of(cls, down: Axis, across: Axis) -> "_Pattern":
        if across.strides == (1, 1):
            return cls.ROWS
        if across.size in (2, 4) and across.strides[0] == 1 and down.strides == (across.size, 1):
            return cls.INTERLEAVE
        if down.size in (2, 4) and down.strides[1] == 1 and across.strides == (1, down.size):
            return cls.SEPARATE
        return cls.STRIDED


def _plan_planes(job: Job[Any], plan: Plan) -> None:
    above, across = walk_of(job).rows()
    planes, down = above.rows()
    cores = tasks(job, job.config.dst.size)
    cut = planes.count < _PLANES_PER_TASK * cores and max(down.size, across.size) >= 8 * cores
    # A few groups would make short stacks, so the axis outside them may take their place.
    *outer, last = planes.axes
    if outer and last.size < min(_SHORT_STACK, outer[-1].size):
        outer[-1], last = last, outer[-1]
    stacks, deep = Walk(planes.starts, (*outer, last)).rows()
    axes = map(Words.of, (deep, down, across))
    arguments = (*_operands(plan), stacks, planes.count, *axes, _Pattern.of(down, across), cut)
    plan.run_tasks(_PLANES, "planes", cores, *arguments)


VARIANTS = (
    Variant(
        name="splice",
        summary="Each 16 bytes of dst are cut from aligned 16-byte loads of at most two rows.",
        programs=(_SPLICE,),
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
        plan=_plan_splice,
        cost=lambda job: _seconds(job, 1.15),
        suits="gpu",
    ),
    Variant(
        name="turn",
        summary="A work-group reads a square in src's order, and writes it in dst's.",
        programs=(_TURN,),
        rules=(
            FULL_GROUPS,
            Rule(
                "shuffle_channels.variant.crossed",
                function(_crossed)(job),
                why="src and dst must have different innermost axes, and few enough squares",
            ),
        ),
        plan=_plan_turn,
        cost=_cost_turn,
        suits="gpu",
    ),
    Variant(
        name="planes",
        summary="Each core moves planes in nested loops, with vectors for rows and small groups.",
        programs=(_PLANES,),
        plan=_plan_planes,
        cost=lambda job: _seconds(job, 1),
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="A work-item finds its offsets once, and reuses them along the outermost axis.",
        programs=(_GENERAL,),
        plan=_plan_general,
        cost=_cost_general,
    ),
)
