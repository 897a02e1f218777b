"""A search on a GPU for many values in a long row, through an index of that row."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP, Program
from acl_py.kernels.core.plan import Plan, Value, resident
from acl_py.kernels.core.variant import FULL_GROUPS, Variant
from acl_py.kernels.search_sorted.config import length, sequence
from acl_py.kernels.search_sorted.costs import LOCAL_STEP, SCATTERED_STEP, gpu_seconds
from acl_py.kernels.search_sorted.geometry import TREES_FIT, SearchGeometry, SearchJob, key_macros
from acl_py.validate import Rule, product

_SEGMENT_DEPTH = 10
_RECORD_BYTES = 16
# Elements for each record. Fuller records overflow more often, and pay once the cache is outgrown.
_ROOMY_RECORD, _FULL_RECORD = 4, 6
_NESTED_RECORD = 3  # in an overfull bucket, whose elements are rarely spread evenly
_CACHED_INDEX_BYTES = 16 * 2**20

# For cost estimates.
_RECORD_STEP = 130  # to build one, as a step of costs.py
_INDEX_LAUNCHES = 4  # with its scratch buffers, an index costs the host as much as these

_MACROS = {"DEPTH": _SEGMENT_DEPTH, "NESTED": _NESTED_RECORD, "GROUP": GROUP}
_PROGRAM = Program(Path(__file__).with_suffix(".cl"), lambda job: key_macros(job) | _MACROS)


def _indexing(shape: SearchGeometry) -> tuple[int, int, int]:
    """How many segments all rows have, and how many elements and records each of those has."""
    run = ceildiv(shape.length, 2**_SEGMENT_DEPTH)
    cached = shape.row_count * shape.length * _RECORD_BYTES <= _CACHED_INDEX_BYTES * _ROOMY_RECORD
    # With two buckets, a width is less than a key's. One more record marks their end.
    buckets = max(2, run // (_ROOMY_RECORD if cached else _FULL_RECORD)) + 1
    return shape.row_count << _SEGMENT_DEPTH, run, buckets


def _plan(job: SearchJob, plan: Plan) -> None:
    shape = SearchGeometry(job)
    segments, run, buckets = _indexing(shape)
    records = segments * buckets
    nested = shape.row_count * shape.length // _NESTED_RECORD
    sizes = (segments * shape.key_size, segments, (records + nested) * _RECORD_BYTES)
    index: tuple[Value, ...] = (records, *map(plan.scratch, sizes))
    rows = (plan.operand("sorted_sequence"), shape.length, shape.step, shape.rows)
    cuts = (run, Divisor(buckets))
    building = ceildiv(records, GROUP - 1) * GROUP  # work-groups overlap by one record
    plan.launch(_PROGRAM, "build_index", building, *rows, *cuts, *index, group=GROUP)
    # Work-groups stay for many values, to repay loading the tree, and two waves even out the end.
    items = min(shape.per_row, 2 * resident(job, shape.count) // shape.row_count + 1)
    row_groups = max(1, items // job.group)
    work = (*shape.arguments(plan, shape.walk()), shape.rows, shape.per_row, Divisor(row_groups))
    plan.launch(
        _PROGRAM, "look_up", shape.row_count * row_groups * job.group, *work, buckets, *index
    )


def _cost(job: SearchJob) -> float:
    shape = SearchGeometry(job)
    segments, _, buckets = _indexing(shape)
    building = job.seconds(nbytes=segments * buckets * _RECORD_STEP, launches=_INDEX_LAUNCHES)
    return building + gpu_seconds(job, shape, _SEGMENT_DEPTH * LOCAL_STEP + SCATTERED_STEP)


_rows = product(sequence.shape[:-1]).named("rows")


BUCKETS = Variant(
    name="buckets",
    summary="An index, built at each call, answers most searches with one scattered read.",
    programs=(_PROGRAM,),
    rules=(
        FULL_GROUPS,
        TREES_FIT,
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
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
