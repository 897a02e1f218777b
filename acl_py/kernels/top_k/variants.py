"""Finding the best k entries of each row in order: TopK's variants."""

from pathlib import Path
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.best import best_of_groups, cost_of_reading, find_best
from acl_py.kernels.common.ranking.rows import Order, Rows, Runs, program
from acl_py.kernels.common.ranking.runs import merge, sort_by_heaps
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan, resident
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant
from acl_py.validate import Rule, device

_TOP = program(Path(__file__).with_suffix(".cl"))

_ROW, _ENTRIES, _GROUPS = range(3)
_TILE_BYTES = 16 * 1024


@attrs.frozen
class _Source:
    """The struct of variants.cl, and the entries that it reads."""

    kind: int
    count: int
    entries: Runs | None = None
    team: int = 1
    packed: bool = False

    @classmethod
    def of(cls, entries: Runs) -> "_Source":
        return cls(_ENTRIES, entries.count * entries.length, entries)

    def words(self, wide: bool) -> list[int]:
        groups = self.entries.length if self.entries else 1
        fields = (self.kind, self.count, groups, self.team, self.packed)
        return Fields(*fields, Divisor(self.count // groups)).words(wide)


def _rows(job: Job[Any], plan: Plan) -> Rows:
    return Rows(job, plan, _TOP, Order(largest=job.config.largest, nan_wins=job.config.largest))


def _bits(count: int) -> int:
    """The exponent of the least power of two that holds `count`."""
    return (count - 1).bit_length()


def _sort(rows: Rows, source: _Source, k: int, *, last: bool) -> Runs:
    """The best k of each row of `source`, in order."""
    largest_tile = _TILE_BYTES // rows.entry_bytes
    run_bits = _bits(min(source.count, largest_tile))
    count, keep = ceildiv(source.count, 1 << run_bits), min(k, 1 << run_bits)
    # Several runs to a tile keep its work-items busy, if there are enough to fill the device.
    entries = rows.count * count << run_bits
    plenty = entries >= resident(rows.job, entries) * (largest_tile // rows.job.group)
    tile = max(1 << run_bits, largest_tile if plenty else largest_tile // 4)
    runs = rows.launch(
        "sort_runs",
        ceildiv(entries, tile) * rows.job.group,
        *(source, Divisor(count), run_bits, _bits(keep), keep),
        *(rows.plan.local(tile * rows.entry_bytes), tile),
        reads=source.entries,
        writes=(count, keep),
        last=last and count == 1,
    )
    if count > 1 and 4 * keep <= largest_tile:
        return _sort(rows, _Source.of(runs), k, last=last)
    return merge(rows, runs, k, last=last)


def _plan_groups(job: Job[Any], plan: Plan) -> None:
    """A row's best k are all in the k groups whose own best are best, whatever the data.

    So with about sqrt(k * length) groups, one pass over src leaves two sorts of that many entries.
    """
    rows, k = _rows(job, plan), job.config.k
    if k == 1:
        find_best(rows)
        return

    def candidates(team: int) -> int:
        return int(k * rows.lanes * ceildiv(rows.chunks + rows.skewed, team))

    def sorted_in_all(team: int) -> int:
        return team + (1 << _bits(candidates(team)))

    teams = [1 << bits for bits in range(_bits(k), rows.chunks.bit_length())]
    team = min(reversed(teams), key=sorted_in_all, default=0)
    source = _Source(_ROW, rows.length)
    if team and sorted_in_all(team) < rows.length:
        winners = _sort(rows, _Source.of(best_of_groups(rows, team, last=False)), k, last=False)
        source = _Source(_GROUPS, candidates(team), winners, team, rows.packed)
    _sort(rows, source, k, last=True)


def _plan_general(job: Job[Any], plan: Plan) -> None:
    sort_by_heaps(_rows(job, plan), job.config.k)


VARIANTS = (
    Variant(
        name="groups",
        summary="One pass finds the k groups of a row that hold its best; only those are sorted.",
        programs=(_TOP,),
        rules=(
            Rule(
                "top_k.variant.local-memory",
                device.local_memory > _TILE_BYTES,
                why="it sorts in 16 KiB of local memory",
                basis="limit",
            ),
        ),
        plan=_plan_groups,
        cost=cost_of_reading,
        suits="gpu",
    ),
    Variant(
        name="general",
        summary="Each work-item takes part of a row through a heap, and the parts are merged.",
        programs=(_TOP,),
        plan=_plan_general,
    ),
)
