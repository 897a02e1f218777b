"""A sort for CPUs."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.best import cost_of_reading
from acl_py.kernels.common.ranking.rows import program
from acl_py.kernels.common.ranking.runs import merge
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.sort.geometry import SortJob, rows_of

_CORES = program(Path(__file__).with_suffix(".cl"))
_DIGITS = 256  # as in cores.cl


def _plan(job: SortJob, plan: Plan) -> None:
    rows, src = rows_of(job, plan, _CORES), job.config.src
    cores = tasks(job, src.size)
    span = ceildiv(rows.length, max(1, cores // rows.count))
    count = ceildiv(rows.length, span)
    cores = min(cores, rows.count * count)
    runs = rows.launch(
        "sort_runs",
        cores,
        *(Divisor(count), span, plan.scratch(2 * cores * span * rows.entry_bytes)),
        plan.scratch(cores * src.dtype.itemsize * _DIGITS * job.word),
        reads=None,
        writes=(count, span),
        last=count == 1,
        group=1,
    )
    merge(rows, runs, rows.length, last=True)


CORES = Variant(
    name="cores",
    summary="A core radix-sorts whole rows, or a part of one. The parts are then merged.",
    programs=(_CORES,),
    plan=_plan,
    cost=cost_of_reading,
    suits="cpu",
)
