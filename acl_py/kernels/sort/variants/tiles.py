"""A sort of short rows, for GPUs."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.rows import entry_bytes, program
from acl_py.kernels.common.ranking.runs import merge
from acl_py.kernels.core.job import GROUP
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, needs_local_memory
from acl_py.kernels.sort.geometry import SortJob, count_and_length, rows_of

_TILES = program(Path(__file__).with_suffix(".cl"))
_TILE_KIB = 32  # as in tiles.cl
_SORT_COST, _MERGE_COST = 6, 6  # estimates, in reads of the entries


def _tile(job: SortJob) -> int:
    return _TILE_KIB * 1024 // entry_bytes(job)


def _plan(job: SortJob, plan: Plan) -> None:
    rows, tile = rows_of(job, plan, _TILES), _tile(job)
    count, length = ceildiv(rows.length, tile), min(rows.length, tile)
    run_bits = (length - 1).bit_length()
    runs = rows.launch(
        "sort_tiles",
        ceildiv(rows.count * count << run_bits, tile) * GROUP,
        *(Divisor(count), run_bits, length, rows.across),
        reads=None,
        writes=(count, length),
        last=count == 1,
        group=GROUP,
    )
    merge(rows, runs, rows.length, last=True)


def _cost(job: SortJob) -> float:
    merges = (ceildiv(count_and_length(job)[1], _tile(job)) - 1).bit_length()
    nbytes = job.config.src.size * entry_bytes(job) * (_SORT_COST + merges * _MERGE_COST)
    return job.seconds(nbytes=nbytes, launches=1 + merges)


TILES = Variant(
    name="tiles",
    summary="A bitonic sort of 32 KiB at a time, mostly in registers. Longer rows are then merged.",
    programs=(_TILES,),
    rules=(FULL_GROUPS, needs_local_memory(_TILE_KIB)),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
