"""Finding the best entry of each row: ArgMinMax's variants."""

from typing import Any

from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import Job
from acl_py.kernels.plan import Plan, resident, tasks
from acl_py.kernels.ranking.rows import Rows, Runs, program
from acl_py.kernels.variant import Variant

_BEST = program("best.cl")

_LEAST_CHUNKS = 8  # for a work-item, so that handing on its entry costs little beside them
_LINE_CHUNKS = 8  # neighbouring work-items that read a whole cache line together
_FAN_IN = 64  # entries that a work-item of a later pass takes


def best_of_groups(rows: Rows, team: int, *, last: bool) -> Runs:
    """The best entry of each of `team` interleaved groups of each row's chunks."""
    layout = (Divisor(team), Divisor(rows.count), rows.across, rows.packed)
    items = rows.count * team
    return rows.launch("best_of_chunks", items, *layout, reads=None, writes=(1, team), last=last)


def find_best(rows: Rows) -> None:
    filling = resident(rows.job, rows.count * rows.chunks) // rows.count
    wanted = filling if rows.across else max(filling, _LINE_CHUNKS)
    team = max(1, min(wanted, rows.chunks // _LEAST_CHUNKS))
    _narrow_to_one(rows, best_of_groups(rows, team, last=team == 1))


def _narrow_to_one(rows: Rows, found: Runs) -> None:
    while found.length > 1:
        team = max(1, found.length // _FAN_IN)
        found = rows.launch(
            "best_of_entries",
            rows.count * team,
            Divisor(team),
            found.length,
            reads=found,
            writes=(1, team),
            last=team == 1,
        )


def _plan_scan(job: Job[Any], plan: Plan) -> None:
    rows = Rows(job, plan, _BEST)
    cores = tasks(job, job.config.src.size)
    parts = cores if rows.length > 16 * rows.count else 1
    found = rows.launch(
        "best_of_parts",
        cores,
        parts,
        rows.side_by_side,
        reads=None,
        writes=(1, parts),
        last=parts == 1,
        group=1,
    )
    _narrow_to_one(rows, found)


def cost_of_reading(job: Job[Any]) -> float:
    return job.seconds(nbytes=job.config.src.size * job.config.src.dtype.itemsize)


VARIANTS = (
    Variant(
        name="scan",
        summary="Each core scans some rows, or a part of each, with the CPU's vectors.",
        programs=(_BEST,),
        plan=_plan_scan,
        cost=cost_of_reading,
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="Work-items share a row in chunks of 16 bytes; later passes compare their finds.",
        programs=(_BEST,),
        plan=lambda job, plan: find_best(Rows(job, plan, _BEST)),
    ),
)
