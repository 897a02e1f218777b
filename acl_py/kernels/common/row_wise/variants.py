"""`RowWise`: the variants of an operator that works on rows."""

import functools
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import attrs
import numpy as np

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.row_wise.geometry import RowStage, RowWalks, Stages
from acl_py.kernels.core.job import GROUP, Job, Macros, Program, element
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value, tasks
from acl_py.kernels.core.variant import (
    FULL_GROUPS,
    Variant,
    job,
    needs_local_memory,
    needs_work_groups,
)
from acl_py.runtime.commands import Buffer
from acl_py.validate import Rule, function

NORMALIZATION = Path(__file__).parents[2] / "include/row_wise/normalization.cl"

_HELD = 16  # elements in the registers of a team's work-item
_WARP = 32
_TEAMS_KIB = 12  # of local memory
_LONG_SPAN = 4 * GROUP * _HELD  # as in long_totals
_FEW_SEGMENTS, _SHORT_TEAM = 8, 64
_ALONG, _SKEWED, _ACROSS = range(3)

# A long row's work-group fills a compute unit's 2^16 registers: 104 of each 128 hold the row.
_LONG_ITEMS, _LONG_CHUNKS = 512, 13
_LONGEST_ROW = 8 * _LONG_CHUNKS * _LONG_ITEMS
_LONG_ROW_SECONDS, _LONG_ELEMENT_SECONDS = 4e-6, 0.4e-9

_VECTOR = 16
_CHUNK = 64
_BLOCK = 2048  # terms that a CPU combines within its nearest cache
_SEGMENT = 2**16  # of a row, which stays in the next cache
_STRIP = 1024  # rows that a CPU takes side by side
_SHORTEST_SEGMENT = 64  # of those, so that the segments' totals are few
_SHORT_ROW = 24  # below this, a CPU does better with vectors across rows, wherever they lie

# These launch a stage on the segments of all rows, and merge their totals.
Launcher: TypeAlias = Callable[[RowStage, Buffer | None], None]
Merger: TypeAlias = Callable[[RowStage, Buffer, int], None]


@attrs.frozen
class RowWise:
    """An operator whose file ends by including row_wise/variants.cl.

    Args:
        path: That file.
        stages: What it does to a row, for a config.
        walks: Where the rows lie, for a config.
        macros: Its own build options, for a config.
    """

    path: Path
    stages: Callable[[Any], Stages]
    walks: Callable[[Any], RowWalks]
    macros: Callable[[Any], Macros]

    def variants(self, *, rereads: bool = False) -> tuple[Variant, ...]:
        """With `rereads`, for an operator that goes through a row again to write it."""
        # Each program has the general kernel too, so that a device builds just one.
        on_gpu, on_cpu, native = (
            Program(self.path, functools.partial(self._macros, each))
            for each in (True, False, None)
        )

        def variant(program: Program, write: Callable[["_Launches"], None], **more: Any) -> Variant:
            def plan(job: Job[Any], plan: Plan) -> None:
                write(_Launches(self, program, job, plan))

            return Variant(name=write.__name__.strip("_"), programs=(program,), plan=plan, **more)

        sizes = {"ITEMS": _LONG_ITEMS, "CHUNKS": _LONG_CHUNKS}
        why = f"it needs dense rows of at most {_LONGEST_ROW} elements, and no float64"
        fits = Rule("variant.long-rows", function(self._fits)(job), why=why, basis="limit")
        long_rows = variant(
            Program(self.path, lambda job: {**self._macros(True, job), **sizes}),
            _long_rows,
            summary="A work-group keeps a long row in all the registers of a compute unit.",
            rules=(needs_work_groups(_LONG_ITEMS), needs_local_memory(45), fits),
            cost=self._long_rows_seconds,
            suits="gpu",
        )
        return (
            *[long_rows] * rereads,
            variant(
                on_gpu,
                _teams,
                summary="A team of work-items keeps a row, or a segment of one, in registers.",
                rules=(FULL_GROUPS, needs_local_memory(_TEAMS_KIB)),
                cost=self._teams_seconds,
                suits="gpu",
            ),
            variant(
                on_cpu,
                _columns,
                summary="Each core takes many rows side by side, with vectors across them.",
                cost=lambda job: _streaming(job) / 2 if self._suits_columns(job) else math.inf,
                suits="cpu",
            ),
            variant(
                on_cpu,
                _rows,
                summary="Each core takes a row at a time, with vectors along it.",
                cost=_streaming,
                suits="cpu",
            ),
            variant(native, _general, summary="A work-item takes each row, an element at a time."),
        )

    def _macros(self, teams: bool | None, job: Job[Any]) -> Macros:
        config = job.config
        shared = {"TEAMS": job.gpu if teams is None else teams, "BLOCK": _BLOCK}
        own = {**self.stages(config).macros(), **self.macros(config)}
        return {**element(config.src.dtype), **shared, **own}

    def _fits(self, job: Job[Any]) -> bool:
        rows, along = self.walks(job.config)
        is_dense = along.linear and along.axes[0].strides[:2] == (1, 1)
        is_held = along.count <= _LONGEST_ROW and job.config.src.dtype.itemsize <= 4
        return is_dense and is_held and rows.count * _LONG_ITEMS <= MAX_ITEMS

    def _long_rows_seconds(self, job: Job[Any]) -> float:
        """Only NVIDIA's compute units are known to have those registers."""
        rows, along = self.walks(job.config)
        if not job.device.ptx or along.count <= GROUP * _HELD:
            return math.inf
        each = _LONG_ROW_SECONDS + along.count * _LONG_ELEMENT_SECONDS
        return job.seconds() + ceildiv(rows.count, job.device.compute_units) * each

    def _teams_seconds(self, job: Job[Any]) -> float:
        """Rows of several segments are read again for each tree."""
        src, trees = job.config.src, len(self.stages(job.config).trees)
        again = trees * (self.walks(job.config).along.count > GROUP * _HELD)
        nbytes = (2 + again) * src.size * src.dtype.itemsize
        return job.seconds(nbytes=nbytes, launches=1 + 2 * again)

    def _suits_columns(self, job: Job[Any]) -> bool:
        walks = self.walks(job.config)
        is_short = walks.along.axes[-1].size < min(_SHORT_ROW, walks.rows.axes[-1].size)
        return walks.side_by_side >= _VECTOR or is_short


def _streaming(job: Job[Any]) -> float:
    return job.seconds(nbytes=job.config.src.size * job.config.src.dtype.itemsize)


class _Launches:
    """Writes the launches of one job."""

    def __init__(self, operator: RowWise, program: Program, job: Job[Any], plan: Plan) -> None:
        self.program, self.job, self.plan = program, job, plan
        self.stages, self.walks = operator.stages(job.config), operator.walks(job.config)
        self.count, self.length = self.walks.rows.count, self.walks.along.count
        self._statistics: list[Value] = [*map(plan.operand, self.stages.given)] or [None] * 2

    def values(self, count: int) -> Buffer:
        return self.plan.scratch(count * self.stages.value.itemsize)

    def arguments(self, stage: RowStage, segments: int, partials: Buffer | None) -> list[Value]:
        """What ROW_WISE stands for."""
        config, operand = self.job.config, self.plan.operand
        factors = {name: name in config.operands for name in ("weight", "bias")}
        inputs = [operand(name) if present else None for name, present in factors.items()]
        given = [config.operands[name].region for name in self.stages.given]
        with np.errstate(over="ignore"):
            epsilon = self.stages.value.type(config.attributes.get("epsilon", 0))
        buffers = [operand("dst"), operand("src"), *inputs, *self._statistics]
        layout = self.walks.struct(list(factors.values()), given)
        return [*buffers, partials, layout, epsilon, int(stage), segments]

    def in_stages(self, segments: int, launch: Launcher, merge: Merger) -> None:
        """One launch for whole rows. With more `segments`, each stage has its own."""
        if segments == 1 or self.stages.given:
            launch(RowStage.WRITE if self.stages.given else RowStage.WHOLE, None)
            return
        if self.stages.maps:
            self._statistics = [self.values(self.count), self.values(self.count)]
        partials = self.values(self.count * segments)
        for stage in self.stages.trees:
            launch(stage, partials)
            merge(stage, partials, segments)
        if self.stages.maps:
            launch(RowStage.WRITE, None)

    def on_cores(self, kernel: str, strips: int, span: int, room: int, *more: int) -> None:
        """Share out the segments of `strips`, among tasks that each have `room` for values."""
        segments = max(1, ceildiv(self.length, span))
        count = min(self.cores, strips * segments)
        own: tuple[Value, ...] = (span, self.values(count * room), room, *more)

        def launch(stage: RowStage, partials: Buffer | None) -> None:
            arguments = self.arguments(stage, segments, partials)
            self.plan.run_tasks(self.program, kernel, count, *arguments, *own)

        def merge(stage: RowStage, below: Buffer, count: int) -> None:
            arguments = self.arguments(stage, 1, None)
            self.plan.launch(self.program, "merge", self.count, *arguments, below, count)

        self.in_stages(segments, launch, merge)

    @property
    def cores(self) -> int:
        return tasks(self.job, self.count * max(1, self.length))


def _power_of_two(count: int) -> int:
    """The smallest that is at least `count`."""
    return 1 << max(0, count - 1).bit_length()


def _general(work: _Launches) -> None:
    work.plan.launch(work.program, "general", work.count, *work.arguments(RowStage.WHOLE, 1, None))


def _long_rows(work: _Launches) -> None:
    arguments = *work.arguments(RowStage.WHOLE, 1, None), work.job.device.compute_units
    items = work.count * _LONG_ITEMS
    work.plan.launch(work.program, "long_rows", items, *arguments, group=_LONG_ITEMS)


def _rows(work: _Launches) -> None:
    kept = round_up(min(work.length, _SEGMENT if work.stages.maps else _BLOCK), _CHUNK)
    span = _BLOCK if work.stages.given else _SEGMENT
    work.on_cores("rows", work.count, span, kept + round_up(kept // 16 + 4, _CHUNK), kept)


def _columns(work: _Launches) -> None:
    cores, span = work.cores, _power_of_two(work.length)
    pitch = min(_STRIP, round_up(work.count, _VECTOR))
    strips = ceildiv(work.count, pitch)
    if cores > 1 and strips < 4 * cores:  # too few to share out evenly
        if work.count >= cores * _STRIP // 4 or work.length <= _SHORTEST_SEGMENT:
            pitch = round_up(ceildiv(work.count, round_up(strips, cores)), _VECTOR)
        else:
            span = max(_SHORTEST_SEGMENT, span // _power_of_two(ceildiv(8 * cores, strips)))
    room = (2 + span.bit_length()) * pitch
    work.on_cores("columns", ceildiv(work.count, pitch), span, room, pitch)


def _team_for(length: int) -> int:
    return min(GROUP, _power_of_two(ceildiv(length, _HELD)))


def _teams_kernel(work: _Launches) -> str:
    """The one that assumes the most of how the rows lie."""
    (rows, along), given = work.walks, work.job.config.operands
    names = ("src", "dst", "weight", "bias") if work.stages.maps else ("src",)
    used = {at: name for at, name in enumerate(names) if name in given}
    is_dense = [along.axes[0].strides[at] == 1 for at in used]
    if not (along.linear and all(is_dense)):
        return "linear_teams" if along.linear and not any(is_dense[:2]) else "teams"
    offsets = (each[at] for at in used for each in (rows.starts, *(a.strides for a in rows.axes)))
    is_whole = not any(n % 4 for n in (work.length, *offsets))
    is_aligned = work.job.aligned(*used.values(), to=4 * given["src"].dtype.itemsize)
    return "aligned_teams" if is_whole and is_aligned else "dense_teams"


def _long_room(work: _Launches) -> int:
    """The local memory of long_totals."""
    return ceildiv(min(work.length, _LONG_SPAN), 16) * 4 * work.stages.value.itemsize


def _teams(work: _Launches) -> None:
    walks, team = work.walks, _team_for(work.length)
    if GROUP * _HELD < work.length < _FEW_SEGMENTS * GROUP * _HELD:
        team = _SHORT_TEAM  # so that the last segment wastes less
    abreast = min(_WARP, _power_of_two(walks.side_by_side))
    if abreast > 1 and team > _WARP:  # up to there, a row in one segment is worth shorter reads
        team = min(team, GROUP // abreast)
    blocks = ceildiv(work.count, GROUP // team)
    is_skewed = walks.along.linear and walks.along.axes[0].strides[1] == 1
    kernel = _teams_kernel(work)
    is_skewed &= kernel != "aligned_teams" and not walks.rows.multiple_of(4)

    def segments_of(length: int, team: int) -> int:
        return max(1, ceildiv(length, team * _HELD))

    def run(kernel: str, tiles: int, *arguments: Value) -> None:
        work.plan.launch(work.program, kernel, tiles * GROUP, *arguments, group=GROUP)

    def launch(stage: RowStage, partials: Buffer | None) -> None:
        order = (
            _ACROSS if abreast > 1 else _SKEWED if is_skewed and stage == RowStage.WRITE else _ALONG
        )
        segments = segments_of(work.length + 3 * (order == _SKEWED), team)
        tiles, minor = blocks * segments, Divisor(blocks if order == _ACROSS else segments)
        own = (team.bit_length() - 1, order, tiles, minor)
        run(
            kernel if tiles * GROUP <= MAX_ITEMS else "teams",
            tiles,
            *work.arguments(stage, segments, partials),
            *own,
        )

    def merge(stage: RowStage, below: Buffer, count: int) -> None:
        team = _team_for(count)
        segments = segments_of(count, team)
        above = work.values(work.count * segments) if segments > 1 else None
        tiles = ceildiv(work.count, GROUP // team) * segments
        own = (team.bit_length() - 1, tiles, below, count)
        run("merge_in_teams", tiles, *work.arguments(stage, segments, above), *own)
        if above is not None:
            merge(stage, above, segments)

    spans = ceildiv(work.length, _LONG_SPAN)

    def launch_long(stage: RowStage, partials: Buffer | None) -> None:
        own = Divisor(spans), work.plan.local(_long_room(work))
        run("long_totals", work.count * spans, *work.arguments(stage, spans, partials), *own)

    is_long = work.length > GROUP * _HELD and work.count * spans * GROUP <= MAX_ITEMS
    is_dense_total = not work.stages.maps and kernel in ("dense_teams", "aligned_teams")
    spare = work.job.device.local_memory - _TEAMS_KIB * 1024
    if is_dense_total and is_long and _long_room(work) <= spare:
        work.in_stages(spans, launch_long, merge)
    else:
        work.in_stages(segments_of(work.length, team), launch, merge)
