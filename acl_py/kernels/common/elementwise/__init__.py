"""The variants of every elementwise operator: dst from up to three broadcast inputs."""

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import attrs

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.common.elementwise.planes import Planes, walk_over
from acl_py.kernels.core.job import GROUP, Job, Macros, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value, resident, tasks
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import FULL_GROUPS, Prelude, Variant, job
from acl_py.validate import Rule, device, function

_VECTOR_BYTES, _LANES_BYTES = 16, 32  # the widest access, and the room in lanes.cl's Lanes
_DEPTH, _OUTER_DEPTH = 4, 8  # rows for a work-item, and where no input is as large as dst
_DENSE_DEPTH = 2  # DEPTH in packs.cl
_FOLD = 1024  # packs in each row that a long lone row is cut into
_ALIGNED_RUN, _LONG_ROW = 8, 256  # packs: a row so long is worth cutting at a GPU's cache lines
_WARP = 32
_TILE = (16, 16)  # squares across and down
_LOCAL_SIDE = 64  # SIDE in local_tiles.cl
_BLOCK = 4096  # elements in a CPU's block
_TRANSPOSED_BLOCK = (128, 128)
_SHORT_ROW = 64  # elements that are too few for a CPU's vector loop
_CACHE_LINE = 64

_TILE_FITS = Rule(
    "variant.tile-memory",
    device.local_memory >= 4 * _LOCAL_SIDE * (_LOCAL_SIDE + 1),
    why="its tile must fit in local memory",
    basis="limit",
)


class Elementwise:
    """The loops of loops.cl around one operator's `apply`.

    Args:
        path: The operator's `.cl` file.
        macros: Its build options.
        inputs: The operands that `apply` reads, in order. An absent one is skipped.
        parameters: Its last argument, if the file defines APPLY_TAKES.
        parts: For operands that do not broadcast as they are, calls on views that do.
    """

    def __init__(
        self,
        path: Path,
        macros: Callable[[Job[Any]], Macros],
        inputs: Sequence[str],
        parameters: Callable[[Any], Value] | None = None,
        parts: Callable[[Any], Iterable[Any]] = lambda config: (config,),
    ) -> None:
        self._parameters, self._parts = parameters, parts
        self._path, self._macros, self._inputs = path, macros, inputs
        self._general = self._program("GENERAL")
        self._packs = self._program("PACKS", self._pack)
        self._tiles = self._program("TILES", self._square)
        self._local_tiles = self._program("LOCAL_TILES")
        self._blocks = self._program("BLOCKS", wide=True)

    def variants(self) -> tuple[Variant, ...]:
        """Each runs on any strides, and their costs say where they run well."""

        def _tiles_fit_a_launch(job: Job[Any]) -> bool:
            counts = (self._count_local_tiles(part)[-1] for part in self._jobs(job))
            return max(counts) * GROUP <= MAX_ITEMS

        one_launch = Rule(
            "variant.tile-count",
            function(_tiles_fit_a_launch)(job),
            why="its tiles must fit in one launch",
            basis="limit",
        )
        variants = (
            Variant(
                name="packs",
                summary="A work-item moves a vector of each operand, from each of several rows.",
                programs=(self._packs,),
                plan=self._plan_packs,
                cost=self._cost_packs,
                suits="gpu",
            ),
            Variant(
                name="tiles",
                summary="A work-item transposes a square of an input in its registers.",
                programs=(self._tiles,),
                plan=self._plan_tiles,
                cost=self._cost_tiles,
                suits="gpu",
            ),
            Variant(
                name="local_tiles",
                aliases=("shared",),
                summary="A work-group transposes a tile of an input in local memory.",
                programs=(self._local_tiles,),
                plan=self._plan_local_tiles,
                rules=(FULL_GROUPS, _TILE_FITS, one_launch),
                cost=self._cost_local_tiles,
                suits="gpu",
            ),
            Variant(
                name="blocks",
                summary="Each core runs a plain loop over blocks, made contiguous in its cache.",
                programs=(self._blocks,),
                plan=self._plan_blocks,
                cost=lambda job: self._seconds(job, 1),
                suits="cpu",
            ),
            Variant(
                name="general",
                summary="A work-item for each element.",
                programs=(self._general,),
                plan=self._plan_general,
                cost=lambda job: self._seconds(job, 1 + 6 / max(self._sizes(job))),
            ),
        )
        return tuple(map(self._for_each_part, variants))

    def prelude(self, applies: Callable[[Any], bool]) -> Prelude:
        """The same work as a step before another operator's."""

        def plan(job: Job[Any], plan: Plan) -> None:
            (self._plan_packs if job.gpu else self._plan_blocks)(job, plan)
            plan.vector = 1

        return Prelude(applies, (self._packs, self._blocks), plan)

    def _for_each_part(self, variant: Variant) -> Variant:
        def plan(job: Job[Any], plan: Plan) -> None:
            for part in self._jobs(job):
                variant.plan(part, plan)

        return attrs.evolve(
            variant, plan=plan, cost=lambda job: sum(map(variant.cost, self._jobs(job)))
        )

    def _jobs(self, job: Job[Any]) -> list[Job[Any]]:
        return [attrs.evolve(job, config=part) for part in self._parts(job.config)]

    def _names(self, job: Job[Any]) -> list[str]:
        return ["dst", *(name for name in self._inputs if getattr(job.config, name) is not None)]

    def _program(
        self, loop: str, pack: Callable[[Job[Any]], int] = lambda job: 1, *, wide: bool = False
    ) -> Program:
        def macros(job: Job[Any]) -> Macros:
            sizes = {f"SIZE_{at}": size for at, size in enumerate([*self._sizes(job), 1, 1, 1][:4])}
            shared: Macros = {"LOOP": loop, "OPERANDS": len(self._names(job)), "PACK": pack(job)}
            return {**self._macros(job), **shared, **sizes}

        return Program(self._path, macros, wide=wide)

    def _sizes(self, job: Job[Any]) -> list[int]:
        return [getattr(job.config, name).dtype.itemsize for name in self._names(job)]

    def _pack(self, job: Job[Any]) -> int:
        sizes = self._sizes(job)
        return min(_VECTOR_BYTES // sizes[0], _LANES_BYTES // max(sizes))

    def _square(self, job: Job[Any]) -> int:
        return 8 if max(self._sizes(job)) <= 2 else 4

    def _walk(self, job: Job[Any]) -> Walk:
        return walk_over([getattr(job.config, name) for name in self._names(job)])

    def _planes(self, job: Job[Any]) -> Planes:
        return Planes.of(self._walk(job))

    def _operands(self, job: Job[Any], plan: Plan) -> list[Value]:
        """Every loop takes four buffers, and ignores those that the operator lacks."""
        buffers = [*map(plan.operand, self._names(job)), None, None, None][:4]
        return [*buffers, *([self._parameters(job.config)] if self._parameters else [])]

    def _seconds(self, job: Job[Any], slowdown: float) -> float:
        return job.seconds(nbytes=slowdown * job.config.dst.size * sum(self._sizes(job)))

    def _plan_general(self, job: Job[Any], plan: Plan) -> None:
        walk = self._walk(job)
        plan.launch(
            self._general, "general", walk.count, *self._operands(job, plan), walk, walk.count
        )

    def _cost_packs(self, job: Job[Any]) -> float:
        planes, pack = self._planes(job), self._pack(job)
        # The packs at the ends of a ragged row move an element at a time.
        whole = planes.begin_at(pack) and planes.row.size % pack == 0
        ends = 0 if whole else 2 * pack / planes.row.size
        return self._seconds(job, 1 + ends + (4 if planes.transposed else 0))

    def _depth(self, job: Job[Any], planes: Planes) -> int:
        """How many rows should share a work-item's addressing, while the device stays full."""
        pack, lone = self._pack(job), planes.row.size == planes.count
        steps = planes.row.strides[1:]
        pitches = steps if lone else planes.column.strides[1:]
        streams = [0 not in strides for strides in zip(steps, pitches, strict=True)]
        # Waiting for memory hides the addressing, unless there are many lanes to work through.
        hidden = any(streams) and all(streams) and pack < _VECTOR_BYTES
        if hidden or planes.row.size < _WARP * pack:
            return 1
        packs = ceildiv(planes.count, pack)
        wanted = _DEPTH if lone or any(streams) else _OUTER_DEPTH
        return max(1, min(wanted, packs // resident(job, packs) // 2))

    def _is_dense(self, job: Job[Any], planes: Planes) -> bool:
        pack, (dst_step, *steps) = self._pack(job), planes.row.strides
        if planes.row.size != planes.count or planes.count % pack or dst_step != 1:
            return False
        places = zip(planes.outer.starts, (1, *steps), strict=True)
        is_whole = all(step == 0 or (step, start % pack) == (1, 0) for start, step in places)
        return is_whole and job.aligned(*self._names(job))

    def _plan_packs(self, job: Job[Any], plan: Plan) -> None:
        planes, pack = self._planes(job), self._pack(job)
        depth, rest, plan.vector = self._depth(job, planes), 0, pack
        if self._is_dense(job, planes):
            count, places = planes.count // pack, (planes.outer.starts, planes.row.strides)
            own: tuple[Value, ...] = (*(Fields(*each) for each in places), count)
            items = ceildiv(count, _DENSE_DEPTH)
            plan.launch(self._packs, "dense_packs", items, *self._operands(job, plan), *own)
            return
        if depth > 1 and planes.row.size == planes.count >= _FOLD * pack:
            planes, rest = planes.folded(_FOLD * pack), planes.count % (_FOLD * pack)
        # Cutting spreads a work-item's rows, so a deep one would miss the cache for each scalar.
        is_cut = planes.row.size >= _LONG_ROW * pack and depth <= _DEPTH
        align = pack * (_ALIGNED_RUN if is_cut else 1)
        reach = planes.row.size + (0 if planes.begin_at(align) else align - 1)
        across, height = round_up(reach, align) // pack, planes.column.size
        period = align // math.gcd(align, planes.column.strides[0])
        depth = _even_part(ceildiv(height, period), depth)
        period = period if depth > 1 else 1
        down = ceildiv(height, depth * period) * period + (rest > 0)
        count = across * down * planes.outer.count
        arguments = (planes, Divisor(across), Divisor(down), align, depth, period, rest, count)
        plan.launch(self._packs, "packs", count, *self._operands(job, plan), *arguments)

    def _cost_tiles(self, job: Job[Any]) -> float:
        planes, sizes, side = self._planes(job), self._sizes(job), self._square(job)
        if not planes.transposed:
            return math.inf
        if all(planes.begin_at(side, operand) for operand in range(len(sizes))):
            return self._seconds(job, 1.05 if max(sizes) <= 4 else 1.2)
        return self._seconds(job, 1.5 if max(sizes) >= 4 else 5)

    def _cost_local_tiles(self, job: Job[Any]) -> float:
        planes = self._planes(job)
        if not planes.transposed:
            return math.inf
        used = math.prod(
            axis.size / (ceildiv(axis.size, _LOCAL_SIDE) * _LOCAL_SIDE)
            for axis in (planes.row, planes.column)
        )
        # Moving single elements takes as long as streaming about 4.5 bytes for each.
        nbytes = sum(self._sizes(job))
        return self._seconds(job, max(1 if nbytes >= 8 else 1.1, 4.5 / used / nbytes))

    def _plan_tiles(self, job: Job[Any], plan: Plan) -> None:
        planes, plan.vector = self._planes(job), self._square(job)
        squares = [ceildiv(axis.size, plan.vector) for axis in (planes.row, planes.column)]
        tile = [_even_part(n, most) for n, most in zip(squares, _TILE, strict=True)]
        tiles = [ceildiv(n, side) for n, side in zip(squares, tile, strict=True)]
        count = tile[0] * tile[1] * tiles[0] * tiles[1] * planes.outer.count
        arguments: tuple[Value, ...] = (planes, *map(Divisor, (*tile, *tiles)), count)
        plan.launch(self._tiles, "tiles", count, *self._operands(job, plan), *arguments)

    def _count_local_tiles(self, job: Job[Any]) -> tuple[int, int, int]:
        """How many lie across a plane and down it, and how many there are in all."""
        planes = self._planes(job)
        across, down = (ceildiv(axis.size, _LOCAL_SIDE) for axis in (planes.row, planes.column))
        return across, down, across * down * planes.outer.count

    def _plan_local_tiles(self, job: Job[Any], plan: Plan) -> None:
        across, down, count = self._count_local_tiles(job)
        arguments = (self._planes(job), Divisor(across), Divisor(down))
        plan.launch(
            self._local_tiles,
            "local_tiles",
            count * GROUP,
            *self._operands(job, plan),
            *arguments,
            group=GROUP,
        )

    def _plan_blocks(self, job: Job[Any], plan: Plan) -> None:
        planes = self._planes(job)
        row, column = planes.row, planes.column
        widest, highest = _TRANSPOSED_BLOCK
        width = min(row.size, widest if planes.transposed else _BLOCK)
        height = min(column.size, highest if planes.transposed else _BLOCK // width)
        joined = row.size < _SHORT_ROW and (row.strides[0], column.strides[0]) == (1, row.size)
        staged = sum(
            (step != 1 or (joined and pitch != width)) << operand
            for operand, (step, pitch) in enumerate(zip(row.strides, column.strides, strict=True))
        )
        across, down = ceildiv(row.size, width), ceildiv(column.size, height)
        count = across * down * planes.outer.count
        cores = min(count, tasks(job, job.config.dst.size))
        slot = ceildiv(width * height * max(self._sizes(job)), _CACHE_LINE) * _CACHE_LINE
        room = plan.scratch(cores * len(self._names(job)) * slot) if staged else plan.operand("dst")
        blocks: tuple[Value, ...] = (planes, Divisor(across), Divisor(down), width, height, count)
        arguments = (*self._operands(job, plan), *blocks, room, slot, staged, joined)
        plan.run_tasks(self._blocks, "blocks", cores, *arguments)


def _even_part(size: int, most: int) -> int:
    """`most`, unless that would leave much of the last part empty."""
    return most if size >= 4 * most else ceildiv(size, ceildiv(size, most))
