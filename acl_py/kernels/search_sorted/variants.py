"""SearchSorted's variants: when each can run, what it costs and what it launches."""

from pathlib import Path
from typing import NamedTuple

from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import GROUP, Program, element
from acl_py.kernels.plan import Plan, Value, resident, tasks
from acl_py.kernels.search_sorted.geometry import Geometry, SearchJob
from acl_py.kernels.search_sorted.rules import length, sequence
from acl_py.kernels.variant import FULL_GROUPS, Variant
from acl_py.validate import Rule, device, product

_CORE_TREE_BYTES = 256 * 1024  # what stays in a core's own cache
_LINE_BYTES = 64

_TILE_DEPTH = 12
_LOCAL_BYTES = 4 << _TILE_DEPTH  # more would keep work-groups off a compute unit
_TILE_VALUES = 2048  # what a work-group takes if rows are short
_TILE_REUSE = 16  # and otherwise, the searches that it aims to make for each sample of its tree

_SEGMENT_DEPTH = 10
_RECORD_BYTES = 16
# Elements for each record. Fuller records overflow more often, and pay once the cache is outgrown.
_ROOMY_RECORD, _FULL_RECORD = 4, 6
_NESTED_RECORD = 3  # in a crowded bucket, whose elements are rarely spread evenly
_CACHED_INDEX_BYTES = 16 * 2**20

# For cost estimates. A GPU's steps are given as the bytes that it could stream in that time.
_LOCAL_STEP, _CACHED_STEP, _SCATTERED_STEP, _RECORD_STEP = 0.4, 2.5, 20, 130
_INDEX_LAUNCHES = 4  # with its scratch buffers, an index costs the host as much as these
_SECTOR_BYTES = 32
_GPU_CACHE_BYTES = 32 * 1024
_CPU_STEP_SECONDS, _CPU_LONE_STEP_SECONDS, _CPU_ROW_SECONDS = 0.7e-9, 3e-9, 30e-9


def _program(file: str, **macros: int) -> Program:
    path = Path(__file__).with_name(file)
    return Program(path, lambda job: element(job.config.values.dtype) | macros)


_GENERAL = _program("general.cl")
_CORES = _program("cores.cl")
_TILES = _program("tiles.cl", MAX_DEPTH=_TILE_DEPTH)
_BUCKETS = _program("buckets.cl", DEPTH=_SEGMENT_DEPTH, NESTED=_NESTED_RECORD, GROUP=GROUP)


class _Tree(NamedTuple):
    """A tree of 2**depth samples of a row, one from each `run` elements."""

    depth: int
    run: int

    @classmethod
    def over(cls, length: int, most: int) -> "_Tree":
        """The tree of the whole row, or else the largest one of at most `most` samples."""
        depth = min(max(length - 1, 0).bit_length(), most.bit_length() - 1)
        return cls(depth, max(1, -(-length // 2**depth)))


def _seconds(job: SearchJob, shape: Geometry, each: float, *, launches: int = 1) -> float:
    """A GPU's time if each search takes as long as streaming `each` bytes, besides its own."""
    nbytes = shape.count * (shape.itemsize + shape.position_size + each)
    return job.seconds(nbytes=nbytes, launches=launches)


def _probe_bytes(shape: Geometry, steps: int) -> float:
    """The worth of the last `steps` steps of a bisection in global memory."""
    uncached = (shape.length * shape.itemsize // _GPU_CACHE_BYTES).bit_length()
    return steps * _CACHED_STEP + min(steps, uncached) * _SCATTERED_STEP


def _plan_general(job: SearchJob, plan: Plan) -> None:
    shape = Geometry(job)
    arguments = shape.arguments(plan, shape.walk_with_rows())
    plan.launch(_GENERAL, "general", shape.count, *arguments, shape.count)


def _cost_general(job: SearchJob) -> float:
    shape = Geometry(job)
    steps = shape.length.bit_length()
    if job.gpu:
        return _seconds(job, shape, _probe_bytes(shape, steps))
    return shape.count * (steps + 2) * _CPU_LONE_STEP_SECONDS / job.device.compute_units


def _plan_cores(job: SearchJob, plan: Plan) -> None:
    shape = Geometry(job)
    cores = tasks(job, shape.count)
    most = min(shape.per_row, shape.count // cores, _CORE_TREE_BYTES // shape.key_size)
    tree = _Tree.over(shape.length, most)
    room = 2**tree.depth + _LINE_BYTES  # no two tasks share a cache line
    work = (*shape.arguments(plan, shape.walk()), shape.count, shape.rows, Divisor(shape.per_row))
    trees = plan.scratch(cores * room * shape.key_size)
    plan.run_tasks(_CORES, "cores", cores, *work, *tree, trees, room)


def _cost_cores(job: SearchJob) -> float:
    shape = Geometry(job)
    searching = shape.count * (shape.length.bit_length() + 2) * _CPU_STEP_SECONDS
    return (searching + (shape.row_count - 1) * _CPU_ROW_SECONDS) / job.device.compute_units


def _tiling(job: SearchJob, shape: Geometry) -> tuple[_Tree, int, int]:
    """The tree of a row, and how many values and rows a work-group takes."""
    room = _LOCAL_BYTES // shape.key_size
    if shape.per_row <= _TILE_VALUES:
        tree = _Tree.over(shape.length, min(2 * shape.per_row, room))
        rows = min(_TILE_VALUES // shape.per_row, room >> tree.depth, shape.row_count)
        return tree, rows * shape.per_row, rows
    rows = min(2, shape.row_count)  # a tile may straddle two
    fills_device = shape.count // (4 * job.device.compute_units * _TILE_VALUES) or 1
    widest = min(fills_device * _TILE_VALUES, shape.per_row)
    tree = _Tree.over(shape.length, min(widest, room // rows))
    return tree, min(max(_TILE_VALUES, _TILE_REUSE << tree.depth), widest), rows


def _plan_tiles(job: SearchJob, plan: Plan) -> None:
    shape = Geometry(job)
    tree, span, rows = _tiling(job, shape)
    work = (*shape.arguments(plan, shape.walk()), shape.count, shape.rows, Divisor(shape.per_row))
    tiles, trees = -(-shape.count // span), plan.local(rows * shape.key_size << tree.depth)
    plan.launch(_TILES, "tiles", tiles * job.group, *work, *tree, span, tiles, trees)


def _cost_tiles(job: SearchJob) -> float:
    shape = Geometry(job)
    tree, span, rows = _tiling(job, shape)
    planting = (rows << tree.depth) * min(tree.run * shape.itemsize, _SECTOR_BYTES) / span
    bisecting = _probe_bytes(shape, (tree.run - 1).bit_length())
    # Planting delays the first search by about as much as another launch would.
    return _seconds(job, shape, planting + tree.depth * _LOCAL_STEP + bisecting, launches=2)


def _indexing(shape: Geometry) -> tuple[int, int, int]:
    """How many segments all rows have, and how many elements and records each of those has."""
    run = -(-shape.length // 2**_SEGMENT_DEPTH)
    cached = shape.row_count * shape.length * _RECORD_BYTES <= _CACHED_INDEX_BYTES * _ROOMY_RECORD
    # With two buckets, a width is less than a key's. One more record marks their end.
    buckets = max(2, run // (_ROOMY_RECORD if cached else _FULL_RECORD)) + 1
    return shape.row_count << _SEGMENT_DEPTH, run, buckets


def _plan_buckets(job: SearchJob, plan: Plan) -> None:
    shape = Geometry(job)
    segments, run, buckets = _indexing(shape)
    records = segments * buckets
    nested = shape.row_count * shape.length // _NESTED_RECORD
    sizes = (segments * shape.key_size, segments, (records + nested) * _RECORD_BYTES)
    index: tuple[Value, ...] = (records, *map(plan.scratch, sizes))
    rows = (plan.operand("sorted_sequence"), shape.length, shape.step, shape.rows)
    cuts = (run, Divisor(buckets))
    plan.launch(_BUCKETS, "build_index", records, *rows, *cuts, *index, group=GROUP)
    # Work-groups stay for many values, to repay loading the tree, and two waves even out the end.
    items = min(shape.per_row, 2 * resident(job, shape.count) // shape.row_count + 1)
    sharers = max(1, items // job.group)
    work = (*shape.arguments(plan, shape.walk()), shape.rows, shape.per_row, Divisor(sharers))
    plan.launch(_BUCKETS, "look_up", shape.row_count * sharers * job.group, *work, buckets, *index)


def _cost_buckets(job: SearchJob) -> float:
    shape = Geometry(job)
    segments, _, buckets = _indexing(shape)
    building = job.seconds(nbytes=segments * buckets * _RECORD_STEP, launches=_INDEX_LAUNCHES)
    return building + _seconds(job, shape, _SEGMENT_DEPTH * _LOCAL_STEP + _SCATTERED_STEP)


_LOCAL_MEMORY = Rule(
    "search_sorted.variant.local-memory",
    device.local_memory > _LOCAL_BYTES,
    why="its trees must fit in local memory",
)
_rows = product(sequence.shape[:-1]).named("rows")

VARIANTS = (
    Variant(
        name="buckets",
        summary="An index, built at each call, answers most searches with one scattered read.",
        programs=(_BUCKETS,),
        rules=(
            FULL_GROUPS,
            _LOCAL_MEMORY,
            Rule(
                "search_sorted.variant.index-length",
                (length >= 1) & (sequence.size < 2**31),
                why="its index needs an element, and holds 32-bit positions",
            ),
            Rule(
                "search_sorted.variant.index-rows",
                (_rows == 1) | ((_rows <= 2**16) & (length >= 4 << _SEGMENT_DEPTH)),
                why="each row gets an index and work-groups of its own, so rows are few and long",
            ),
        ),
        plan=_plan_buckets,
        cost=_cost_buckets,
        suits="gpu",
    ),
    Variant(
        name="tiles",
        summary="Each work-group searches trees of its rows, which it keeps in local memory.",
        programs=(_TILES,),
        rules=(_LOCAL_MEMORY,),
        plan=_plan_tiles,
        cost=_cost_tiles,
        suits="gpu",
    ),
    Variant(
        name="cores",
        summary="Each core interleaves branch-free searches in a tree that stays in its cache.",
        programs=(_CORES,),
        plan=_plan_cores,
        cost=_cost_cores,
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="A work-item bisects the sequence for each value.",
        programs=(_GENERAL,),
        plan=_plan_general,
        cost=_cost_general,
    ),
)
