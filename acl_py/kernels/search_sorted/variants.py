"""SearchSorted's variants: when each can run, what it costs and what it launches."""

from acl_py.kernels.plan import Plan
from acl_py.kernels.search_sorted.geometry import Geometry, SearchJob, program
from acl_py.kernels.variant import Variant

_GENERAL = program("general.cl")


def _plan_general(job: SearchJob, plan: Plan) -> None:
    shape = Geometry(job)
    plan.launch(_GENERAL, "general", shape.count, *shape.arguments(plan), shape.walk, shape.count)


VARIANTS = (
    Variant(
        name="general",
        summary="A work-item bisects the sequence for each value.",
        programs=(_GENERAL,),
        plan=_plan_general,
    ),
)
