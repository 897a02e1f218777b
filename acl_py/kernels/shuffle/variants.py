"""ShuffleChannels' variants: when each can run, what it costs and what it launches."""

from pathlib import Path
from typing import Any

from acl_py.kernels.addressing import Walk
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.plan import Plan
from acl_py.kernels.variant import Variant
from acl_py.strides import Region

_GENERAL = Program(
    Path(__file__).with_name("general.cl"),
    lambda job: element(job.config.src.dtype, bits_only=True),
)


def _walk(job: Job[Any]) -> Walk:
    """The shuffle as a copy, over (dst, src), with the axis split into (member, group)."""
    config = job.config
    axis, group = config.axis % config.src.rank, config.group
    members = config.src.shape[axis] // group

    def split(region: Region, member_step: int, group_step: int) -> Region:
        start, shape, strides, _ = region
        steps = (member_step * strides[axis], group_step * strides[axis])
        return Region(
            start,
            (*shape[:axis], members, group, *shape[axis + 1 :]),
            (*strides[:axis], *steps, *strides[axis + 1 :]),
        )

    regions = split(config.dst.region, group, 1), split(config.src.region, 1, members)
    return Walk.over(*regions, any_order=True)


def _plan_general(job: Job[Any], plan: Plan) -> None:
    walk = _walk(job)
    arguments = (plan.operand("src"), plan.operand("dst"), walk, walk.count)
    plan.launch(_GENERAL, "general", walk.count, *arguments)


VARIANTS = (
    Variant(
        name="general",
        summary="A work-item for each element.",
        programs=(_GENERAL,),
        plan=_plan_general,
    ),
)
