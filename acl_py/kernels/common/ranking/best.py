"""Finding the best entry of each row."""

from pathlib import Path
from typing import Any

from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.rows import Rows, Runs
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import resident

BEST = Path(__file__).with_name("best.cl")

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
    narrow_to_one(rows, best_of_groups(rows, team, last=team == 1))


def narrow_to_one(rows: Rows, found: Runs) -> None:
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


def cost_of_reading(job: Job[Any]) -> float:
    return job.seconds(nbytes=job.config.src.size * job.config.src.dtype.itemsize)
