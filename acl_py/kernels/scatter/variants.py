"""Scatter's variants, and the general one that ends the table."""

from acl_py.kernels.plan import Plan
from acl_py.kernels.scatter.atomic_variants import ATOMIC, BINNED, PRIVATE
from acl_py.kernels.scatter.cpu_variants import OWNER, POINTS
from acl_py.kernels.scatter.geometry import GPU_LATENCY, Geometry, ScatterJob, operands, program
from acl_py.kernels.scatter.ordered_variants import SORT, WINNER
from acl_py.kernels.variant import Variant

_GENERAL = program("general.cl", wide=True)


def _plan_general(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, shape.width)
    plan.launch(_GENERAL, "general", shape.width if shape.count else 0, *arguments)


def _cost_general(job: ScatterJob) -> float:
    if not job.gpu:
        return float("inf")  # the CPU variants are never slower, and save compiling this
    shape = Geometry(job)
    return job.seconds(nbytes=6 * shape.elements * shape.itemsize) + shape.count * GPU_LATENCY


GENERAL = Variant(
    name="general",
    summary="Each work-item takes one element of the block through all the indices.",
    programs=(_GENERAL,),
    plan=_plan_general,
    cost=_cost_general,
)
VARIANTS = (PRIVATE, BINNED, ATOMIC, WINNER, SORT, POINTS, OWNER, GENERAL)
