"""A sort of long rows, for GPUs."""

from pathlib import Path

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common import radix_sort
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.rows import Runs, entry_bytes, program
from acl_py.kernels.core.job import GROUP
from acl_py.kernels.core.plan import MAX_ITEMS, Plan
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.sort.geometry import SortJob, count_and_length, rows_of
from acl_py.validate import Rule, function

_PAIRS = program(Path(__file__).with_suffix(".cl"))
_NARROW, _WIDE = (radix_sort.program(drops=False, wide=wide) for wide in (False, True))
_PAIRS_EACH = 4  # for a work-item, before and after the sort
_ENDS_COST, _PASS_COST = 4, 4  # estimates, in reads of the pairs


def _plan(job: SortJob, plan: Plan) -> None:
    rows, itemsize = rows_of(job, plan, _PAIRS), job.config.src.dtype.itemsize
    size, length, shape = rows.count * rows.length, Divisor(rows.length), (1, rows.length)
    items = max(1, size // _PAIRS_EACH)
    pairs, spare = (radix_sort.Pairs.allocate(plan, size, rows.entry_bytes // 2) for _ in range(2))
    making = ("make_pairs", items, length, pairs.live)
    rows.launch(*making, reads=None, writes=shape, last=False, into=pairs.items)
    sorter = _WIDE if itemsize == 8 else _NARROW
    pairs, _ = radix_sort.sort(
        job, plan, pairs, spare, rows.length, 256**itemsize, rows=rows.count, program=sorter
    )
    rows.launch(
        "put_pairs", items, length, reads=Runs(pairs.items, *shape), writes=shape, last=True
    )


def _cost(job: SortJob) -> float:
    (count, length), passes = count_and_length(job), job.config.src.dtype.itemsize
    nbytes = count * round_up(length * entry_bytes(job), radix_sort.tile_bytes(job))
    return job.seconds(nbytes=nbytes * (_ENDS_COST + passes * _PASS_COST), launches=2 + 3 * passes)


@function
def _has_few_or_long_rows(job: SortJob) -> bool:
    count, length = count_and_length(job)
    tiles = count * ceildiv(length * entry_bytes(job), radix_sort.tile_bytes(job))
    return tiles <= MAX_ITEMS // GROUP // 2 if length >= GROUP else count <= GROUP


RADIX = Variant(
    name="radix",
    summary="A stable radix sort of each row's keys and positions, a byte at a time.",
    programs=(_PAIRS, _NARROW, _WIDE),
    rules=(
        *radix_sort.RULES,
        Rule(
            "sort.variant.rows",
            _has_few_or_long_rows(job),
            why="it starts a work-group, and keeps a count of each digit, for each tile of a row",
            basis="limit",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
