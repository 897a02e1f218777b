"""LookupTable's variants: when each can run, what it costs and what it launches."""

import math
from pathlib import Path
from typing import Any

from acl_py.kernels.indices import Indexing
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.lookup.geometry import SRC, Geometry, Tiling
from acl_py.kernels.plan import Plan, tasks
from acl_py.kernels.variant import Variant, job
from acl_py.kernels.words import Words
from acl_py.validate import Rule, function

_BATCH = 4  # as in indices.cl
_DEPTH = 4  # loads that a work-item of tiles.cl has in flight
_VECTOR = 4  # elements
_TILE_BYTES = 16 * 1024  # small enough for a compute unit to hold several
_LARGEST_TILE = 47 * 1024
_SECTOR = 32  # bytes that a GPU moves for any access
_MOST_ITEMS = 2**30  # in one launch
_STRIP_BYTES = 32 * 1024  # of src: about a first-level cache
_NARROWEST_STRIP, _WIDEST_STRIP = 64, 2**14


def _bits(job: Job[Any]) -> dict[str, int | str]:
    return element(job.config.src.dtype, bits_only=True)


_HERE = Path(__file__).parent
_GENERAL = Program(_HERE / "general.cl", _bits)
_TILES = Program(_HERE / "tiles.cl", lambda job: _bits(job) | {"DEPTH": _DEPTH})
_STRIPS = Program(_HERE / "strips.cl", _bits, wide=True)


def _operands(plan: Plan) -> tuple[Any, ...]:
    return tuple(map(plan.operand, ("src", "indices", "dst")))


def _streamed(job: Job[Any]) -> int:
    """The bytes of indices and dst."""
    config = job.config
    return int(config.dst.size * (config.dst.dtype.itemsize + config.indices.dtype.itemsize))


def _plan_general(job: Job[Any], plan: Plan) -> None:
    shape = Geometry(job)
    count, how = shape.elements.count, Indexing(job.config, (shape.table.count,), (1,))
    arguments = (*_operands(plan), shape.elements, count, how, shape.table)
    plan.launch(_GENERAL, "general", -(-count // _BATCH), *arguments)


def _cost_general(job: Job[Any]) -> float:
    if not job.gpu:
        return math.inf
    return job.seconds(nbytes=_streamed(job) + job.config.dst.size * _SECTOR / 2)


def _one_stride(job: Job[Any]) -> bool:
    return Geometry(job).table.linear


def _tiling(job: Job[Any]) -> Tiling | None:
    """The tiles for a job, if its lines are contiguous and a table fits in local memory."""
    shape = Geometry(job)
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
        tables = min(max(tables, 4 * _SECTOR // shape.itemsize), room // table_bytes)
        tables = 1 << (tables.bit_length() - 1)  # so that lines begin where sectors do
    tiling = Tiling(shape, outer, cut, across, min(tables, cut.size), vector)
    return tiling if tiling.groups * job.group <= _MOST_ITEMS else None


def _can_be_tiled(job: Job[Any]) -> bool:
    return _tiling(job) is not None


def _plan_tiles(job: Job[Any], plan: Plan) -> None:
    tiling = _tiling(job)
    assert tiling is not None
    how = Indexing(job.config, (tiling.shape.table.count,), (1,))
    arguments = (*_operands(plan), plan.local(tiling.nbytes), tiling.outer, tiling, how)
    plan.launch(_TILES, f"tiles_{tiling.vector}", tiling.groups * job.group, *arguments)
    plan.vector = tiling.vector


def _cost_tiles(job: Job[Any]) -> float:
    tiling = _tiling(job)
    assert tiling is not None
    nbytes: float = _streamed(job) + tiling.groups * tiling.nbytes
    if tiling.across:
        nbytes *= max(1, _SECTOR / (tiling.tile_tables * tiling.shape.itemsize))
    # A work-group takes a while however little it does, and the device needs several for each unit.
    nbytes = max(nbytes, tiling.groups * _TILE_BYTES / 2)
    return job.seconds(nbytes=nbytes * max(1, 4 * job.device.compute_units / tiling.groups))


def _plan_strips(job: Job[Any], plan: Plan) -> None:
    shape = Geometry(job)
    above, across = shape.elements.rows()
    planes, down = above.rows()
    width = _WIDEST_STRIP
    if across.strides[SRC]:  # each column has a table of its own, which all the picks should share
        (planes, across), down = shape.tables.rows(), shape.picks
        fitting = _STRIP_BYTES // (max(1, shape.table.count) * shape.itemsize)
        width = min(width, max(_NARROWEST_STRIP, fitting))
    strips = -(-across.size // width)
    width = min(width, -(-across.size // (16 * strips)) * 16)
    lines = planes.count * -(-across.size // width) * down.size
    how = Indexing(job.config, (shape.table.count,), (shape.step,))
    arguments = (*_operands(plan), planes, lines, Words.of(down), Words.of(across), width, how)
    plan.run_tasks(_STRIPS, "strips", tasks(job, shape.elements.count), *arguments)


VARIANTS = (
    Variant(
        name="tiles",
        summary="A work-group copies some tables to local memory, and looks them up there.",
        programs=(_TILES,),
        rules=(
            Rule(
                "lookup_table.variant.tiles",
                function(_can_be_tiled)(job),
                why="a table must fit in local memory, and all operands be contiguous on one axis",
            ),
        ),
        plan=_plan_tiles,
        cost=_cost_tiles,
        suits="gpu",
    ),
    Variant(
        name="strips",
        summary="Each core loops over strips of dst, whose tables stay in its cache.",
        programs=(_STRIPS,),
        rules=(
            Rule(
                "lookup_table.variant.one-stride",
                function(_one_stride)(job),
                why="with axis='xyf', one stride must lead through F, Y and X",
            ),
        ),
        plan=_plan_strips,
        cost=lambda job: job.seconds(nbytes=_streamed(job)),
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="A work-item reads four indices, and then four values, at any strides.",
        programs=(_GENERAL,),
        plan=_plan_general,
        cost=_cost_general,
    ),
)
