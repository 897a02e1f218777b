"""ArgMinMax's variants."""

from typing import Any

from acl_py.kernels.common.ranking.best import BEST, cost_of_reading, find_best, narrow_to_one
from acl_py.kernels.common.ranking.rows import Order, Rows, program
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant

_BEST = program(BEST)


def _rows(job: Job[Any], plan: Plan) -> Rows:
    config = job.config
    order = Order(
        largest=config.operation == "max", nan_wins=True, from_end=config.select_last_index
    )
    return Rows(job, plan, _BEST, order)


def _plan_scan(job: Job[Any], plan: Plan) -> None:
    rows = _rows(job, plan)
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
    narrow_to_one(rows, found)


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
        plan=lambda job, plan: find_best(_rows(job, plan)),
    ),
)
