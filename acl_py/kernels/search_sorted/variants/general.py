"""What runs any search on any device."""

from pathlib import Path

from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.search_sorted.costs import gpu_seconds, probe_bytes
from acl_py.kernels.search_sorted.geometry import SearchGeometry, SearchJob, key_macros

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), key_macros)

_CPU_STEP_SECONDS = 3e-9  # for the cost estimate


def _plan(job: SearchJob, plan: Plan) -> None:
    shape = SearchGeometry(job)
    arguments = shape.arguments(plan, shape.walk_with_rows())
    plan.launch(_PROGRAM, "general", shape.count, *arguments, shape.count)


def _cost(job: SearchJob) -> float:
    shape = SearchGeometry(job)
    steps = shape.length.bit_length()
    if job.gpu:
        return gpu_seconds(job, shape, probe_bytes(shape, steps))
    return shape.count * (steps + 2) * _CPU_STEP_SECONDS / job.device.compute_units


GENERAL = Variant(
    name="general",
    summary="A work-item bisects the sequence for each value.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=_cost,
)
