"""ScatterElements on a CPU, where each core takes whole lines."""

from pathlib import Path

from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.geometry import CPU_INDEX_SECONDS, NO_MEAN, reduce_macros
from acl_py.kernels.scatter_elements.geometry import ElementsJob, Lines

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_NARROWEST_STRIP = 8  # lines
_CPU_CACHED_LINES = 2**12  # for the cost estimate


def _plan(job: ElementsJob, plan: Plan) -> None:
    lines, cores = Lines(job), tasks(job, job.config.updates.size)
    arguments = (*lines.arguments(job.config, plan), lines.length)
    neighbours, gaps = lines.walk.axes[-1]
    if gaps == (1, 1, 1) and neighbours >= _NARROWEST_STRIP:
        plan.run_tasks(_PROGRAM, "apply_strips", cores, *arguments, neighbours)
    else:
        plan.run_tasks(_PROGRAM, "apply_lines", cores, *arguments)


def _cost(job: ElementsJob) -> float:
    lines, updates = Lines(job), job.config.updates.size
    if not updates:
        return 0
    # A long line that cuts across memory uses one element of each cache line that it loads.
    waste = 8 if lines.across and lines.length > _CPU_CACHED_LINES else 1
    return updates * CPU_INDEX_SECONDS * waste / min(lines.count, tasks(job, updates))


LINES = Variant(
    name="lines",
    summary="Each core takes some lines along the axis through their indices in order.",
    programs=(_PROGRAM,),
    rules=(NO_MEAN,),
    plan=_plan,
    cost=_cost,
    suits="cpu",
)
