"""A lookup on a GPU, with tables in local memory."""

from pathlib import Path
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Divisor, Walk
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.lookup_table.geometry import (
    SECTOR,
    SRC,
    LookupGeometry,
    operands,
    src_bits,
    streamed_bytes,
)
from acl_py.validate import Rule, function

_DEPTH = 4  # loads that a work-item of tiles.cl has in flight
_VECTOR = 4  # elements
_TILE_BYTES = 16 * 1024  # small enough for a compute unit to hold several
_LARGEST_TILE = 47 * 1024

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), lambda job: src_bits(job) | {"DEPTH": _DEPTH})


@attrs.frozen
class _Tiling:
    """The host half of tiles.cl's struct. A tile holds `tile_tables` neighbours along `cut`."""

    shape: LookupGeometry
    outer: Walk
    cut: Axis
    across: bool
    tile_tables: int
    vector: int

    @property
    def tiles(self) -> int:
        return ceildiv(self.cut.size, self.tile_tables)

    @property
    def groups(self) -> int:
        return self.outer.count * self.tiles

    @property
    def nbytes(self) -> int:
        return self.tile_tables * self.shape.table.count * self.shape.itemsize

    def words(self, wide: bool) -> list[int]:
        shape, tables = self.shape, self.tile_tables
        widths = (tables, tables) if self.across else (shape.table.count, shape.picks.size)
        return [
            self.across,
            *Divisor(self.tiles).words(wide),
            self.cut.size,
            tables,
            *(tables * stride for stride in self.cut.strides),
            *((*shape.picks.strides[:SRC], shape.step) if self.across else self.cut.strides),
            *(word for width in widths for word in Divisor(width // self.vector).words(wide)),
            shape.picks.size,
        ]


def _tiling(job: Job[Any]) -> _Tiling | None:
    """The tiles for a job, if its lines are contiguous and a table fits in local memory."""
    shape = LookupGeometry(job)
    outer, cut = shape.tables.rows()
    length, picks = shape.table.count, shape.picks
    across = cut.strides == (1, 1, 1)
    in_rows = shape.step == 1 and (picks.strides[:SRC] == (1, 1) or picks.size == 1)
    room = min(_LARGEST_TILE, job.device.local_memory - 1024)
    table_bytes = length * shape.itemsize
    if not (shape.table.linear and (across or in_rows) and 0 < table_bytes <= room):
        return None
    lines = (cut.size, shape.step, *picks.strides) if across else (length, picks.size, *cut.strides)
    vector = _VECTOR
    if not (
        all(each % vector == 0 for each in lines)
        and outer.multiple_of(vector)
        and job.aligned("src", "indices", "dst", to=8 * vector)
        and (not across or vector * table_bytes <= room)
    ):
        vector = 1
    # Many picks from short tables would make few tiles, each with a long way to go.
    tables = max(1, min(_TILE_BYTES, room) // (max(length, picks.size) * shape.itemsize))
    if across:
        tables = min(max(tables, 4 * SECTOR // shape.itemsize), room // table_bytes)
        tables = 1 << (tables.bit_length() - 1)  # so that lines begin where sectors do
    tiling = _Tiling(shape, outer, cut, across, min(tables, cut.size), vector)
    return tiling if tiling.groups * job.group <= MAX_ITEMS else None


def _can_be_tiled(job: Job[Any]) -> bool:
    return _tiling(job) is not None


def _plan(job: Job[Any], plan: Plan) -> None:
    tiling = _tiling(job)
    assert tiling is not None
    how = Indexing(job.config, (tiling.shape.table.count,), (1,))
    arguments = (*operands(plan), plan.local(tiling.nbytes), tiling.outer, tiling, how)
    plan.launch(_PROGRAM, f"tiles_{tiling.vector}", tiling.groups * job.group, *arguments)
    plan.vector = tiling.vector


def _cost(job: Job[Any]) -> float:
    tiling = _tiling(job)
    assert tiling is not None
    nbytes: float = streamed_bytes(job) + tiling.groups * tiling.nbytes
    if tiling.across:
        nbytes *= max(1, SECTOR / (tiling.tile_tables * tiling.shape.itemsize))
    # A work-group takes a while however little it does, and the device needs several for each unit.
    nbytes = max(nbytes, tiling.groups * _TILE_BYTES / 2)
    return job.seconds(nbytes=nbytes * max(1, 4 * job.device.compute_units / tiling.groups))


TILES = Variant(
    name="tiles",
    summary="A work-group copies some tables to local memory, and looks them up there.",
    programs=(_PROGRAM,),
    rules=(
        Rule(
            "lookup_table.variant.tiles",
            function(_can_be_tiled)(job),
            why="a table must fit in local memory, and all operands be contiguous on one axis",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
