"""Pooling of any strides, an element at a time."""

from pathlib import Path

from acl_py.kernels.common.strided import launch_shared
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.pooling.geometry import PooledPlanes, PoolingJob, program

_GENERAL = program(Path(__file__).with_suffix(".cl"), vectors=False)


def _plan(job: PoolingJob, plan: Plan) -> None:
    planes = PooledPlanes(job)
    count, runs = planes.runs(1)
    launch_shared(job, plan, _GENERAL, "general", count, *planes.arguments(plan), runs)


GENERAL = Variant(
    name="general",
    summary="Each element of dst goes through its window alone.",
    programs=(_GENERAL,),
    plan=_plan,
)
