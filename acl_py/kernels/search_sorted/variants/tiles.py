"""A search on a GPU, in trees in local memory."""

from pathlib import Path

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, larger_group, resident
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.search_sorted.costs import LOCAL_STEP, gpu_seconds, probe_bytes
from acl_py.kernels.search_sorted.geometry import (
    LOCAL_BYTES,
    LOCAL_DEPTH,
    TREES_FIT,
    SearchGeometry,
    SearchJob,
    Tree,
    key_macros,
)

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"), lambda job: key_macros(job) | {"MAX_DEPTH": LOCAL_DEPTH}
)

_BATCH = 4  # as in tiles.cl
_TILE_VALUES = 2048  # what a work-group takes if rows are short
_TILE_REUSE = 16  # and otherwise, the searches that it aims to make for each sample of its tree
_LARGE_GROUP = 512
_SECTOR_BYTES = 32
_WARP = 32


def _tiling(job: SearchJob, shape: SearchGeometry) -> tuple[Tree, int, int]:
    """The tree of a row, and how many values and rows a work-group takes."""
    room = LOCAL_BYTES // shape.key_size
    if shape.per_row <= _TILE_VALUES:
        tree = Tree.over(shape.length, min(2 * shape.per_row, room))
        rows = min(_TILE_VALUES // shape.per_row, room >> tree.depth, shape.row_count)
        return tree, rows * shape.per_row, rows
    rows = min(2, shape.row_count)  # a tile may straddle two
    fills_device = shape.count // (4 * job.device.compute_units * _TILE_VALUES) or 1
    widest = min(fills_device * _TILE_VALUES, shape.per_row)
    tree = Tree.over(shape.length, min(widest, room // rows))
    span = min(max(_TILE_VALUES, _TILE_REUSE << tree.depth), widest)
    wave = max(1, resident(job, MAX_ITEMS) // _group(job, span))
    if (tiles := ceildiv(shape.count, span)) > wave:  # so that the last wave is full
        span = min(span, round_up(ceildiv(shape.count, round_up(tiles, wave)), _WARP * _BATCH))
    return tree, span, rows


def _group(job: SearchJob, span: int) -> int:
    return larger_group(job, _LARGE_GROUP) if span >= 4 * _TILE_VALUES else job.group


def _plan(job: SearchJob, plan: Plan) -> None:
    shape = SearchGeometry(job)
    tree, span, rows = _tiling(job, shape)
    work = (*shape.arguments(plan, shape.walk()), shape.count, shape.rows, Divisor(shape.per_row))
    tiles, trees = ceildiv(shape.count, span), plan.local(rows * shape.key_size << tree.depth)
    group = _group(job, span)
    is_dense = tree.run == 1 and tiles * group <= MAX_ITEMS and _is_in_batches(job, shape)
    kernel, group = ("dense_tiles", group) if is_dense else ("tiles", job.group)
    plan.launch(_PROGRAM, kernel, tiles * group, *work, *tree, span, tiles, trees, group=group)


def _is_in_batches(job: SearchJob, shape: SearchGeometry) -> bool:
    is_whole = shape.row_count == 1 or shape.per_row % _BATCH == 0
    return is_whole and shape.walk().in_runs(_BATCH) and job.aligned("values", "dst", to=8 * _BATCH)


def _cost(job: SearchJob) -> float:
    shape = SearchGeometry(job)
    tree, span, rows = _tiling(job, shape)
    building = (rows << tree.depth) * min(tree.run * shape.itemsize, _SECTOR_BYTES) / span
    bisecting = probe_bytes(shape, (tree.run - 1).bit_length())
    # Building delays the first search by about as much as another launch would.
    return gpu_seconds(job, shape, building + tree.depth * LOCAL_STEP + bisecting, launches=2)


TILES = Variant(
    name="tiles",
    summary="Each work-group searches trees of its rows, which it keeps in local memory.",
    programs=(_PROGRAM,),
    rules=(TREES_FIT,),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
