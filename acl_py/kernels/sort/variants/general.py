"""A sort that needs no local memory."""

from acl_py.kernels.common.ranking.rows import program
from acl_py.kernels.common.ranking.runs import RUNS, sort_by_heaps
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.sort.geometry import SortJob, rows_of

_GENERAL = program(RUNS)


def _plan(job: SortJob, plan: Plan) -> None:
    rows = rows_of(job, plan, _GENERAL)
    sort_by_heaps(rows, rows.length)


GENERAL = Variant(
    name="general",
    summary="Each work-item sorts part of a row with a heap, and the parts are merged.",
    programs=(_GENERAL,),
    plan=_plan,
)
