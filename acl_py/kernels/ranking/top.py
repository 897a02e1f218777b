"""Finding the best k entries of each row in order: TopK's variants."""

from typing import Any

import attrs

from acl_py.kernels.addressing import Divisor
from acl_py.kernels.fields import Fields
from acl_py.kernels.job import Job
from acl_py.kernels.plan import Plan, resident, tasks
from acl_py.kernels.ranking.best import best_of_groups, cost_of_reading, find_best
from acl_py.kernels.ranking.rows import Rows, Runs, program
from acl_py.kernels.variant import Variant
from acl_py.validate import Rule, device

_TOP = program("top.cl")

_ROW, _ENTRIES, _GROUPS = range(3)
_TILE_BYTES = 16 * 1024
_SHORT_RUN = 64  # what a heap sorts whole, where k is too large a share for it to pass over much


@attrs.frozen
class _Source:
    """The struct of top.cl, and the entries that it reads."""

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


def _bits(count: int) -> int:
    """The exponent of the least power of two that holds `count`."""
    return (count - 1).bit_length()


def _merge(rows: Rows, runs: Runs, k: int, *, last: bool) -> Runs:
    """Merge each row's sorted runs into one of its best k. Two buffers serve all the passes."""
    shapes = [(runs.count, runs.length)]
    while shapes[-1][0] > 1:
        shapes.append((-(-shapes[-1][0] // 2), min(2 * shapes[-1][1], k)))
    passes = shapes[1:]
    handed_on = [count * length for count, length in (passes[:-1] if last else passes)]
    buffers = [rows.scratch(max(handed_on[turn::2])) for turn in range(min(2, len(handed_on)))]
    for number, (count, length) in enumerate(passes):
        # A long piece spreads the cost of its bisection, and a short one ends sooner.
        entries = rows.count * count * length
        piece = min(8, entries // resident(rows.job, entries)) if rows.job.gpu else 256
        pieces = -(-length // piece)
        runs = rows.launch(
            "merge_runs",
            rows.count * count * pieces,
            *(runs.count, runs.length, Divisor(count), length, Divisor(pieces), piece),
            reads=runs,
            writes=(count, length),
            last=last and count == 1,
            into=buffers[number % 2] if number < len(handed_on) else None,
        )
    return runs


def _sort(rows: Rows, source: _Source, k: int, *, last: bool) -> Runs:
    """The best k of each row of `source`, in order."""
    largest_tile = _TILE_BYTES // rows.entry_bytes
    run_bits = _bits(min(source.count, largest_tile))
    count, keep = -(-source.count >> run_bits), min(k, 1 << run_bits)
    # Several runs to a tile keep its work-items busy, if there are enough to fill the device.
    entries = rows.count * count << run_bits
    plenty = entries >= resident(rows.job, entries) * (largest_tile // rows.job.group)
    tile = max(1 << run_bits, largest_tile if plenty else largest_tile // 4)
    runs = rows.launch(
        "sort_runs",
        -(-entries // tile) * rows.job.group,
        *(source, Divisor(count), run_bits, _bits(keep), keep),
        *(rows.plan.local(tile * rows.entry_bytes), tile),
        reads=source.entries,
        writes=(count, keep),
        last=last and count == 1,
    )
    if count > 1 and 4 * keep <= largest_tile:
        return _sort(rows, _Source.of(runs), k, last=last)
    return _merge(rows, runs, k, last=last)


def _plan_groups(job: Job[Any], plan: Plan) -> None:
    """A row's best k are all in the k groups whose own best are best, whatever the data.

    So with about sqrt(k * length) groups, one pass over src leaves two sorts of that many entries.
    """
    rows, k = Rows(job, plan, _TOP), job.config.k
    if k == 1:
        find_best(rows)
        return

    def candidates(team: int) -> int:
        return int(k * rows.lanes * -(-(rows.chunks + rows.skewed) // team))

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
    rows, k = Rows(job, plan, _TOP), job.config.k
    size = job.config.src.size
    workers = resident(job, -(-size // _SHORT_RUN)) if job.gpu else tasks(job, size)
    span = -(-rows.length // -(-workers // rows.count))
    if span < 8 * k:
        span = min(_SHORT_RUN, rows.length)
    count, keep = -(-rows.length // span), min(k, span)
    runs = rows.launch(
        "heap_runs",
        rows.count * count,
        *(Divisor(count), span, keep, rows.scratch(count * keep)),
        reads=None,
        writes=(count, keep),
        last=count == 1,
        group=None if job.gpu else 1,
    )
    _merge(rows, runs, k, last=True)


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
