"""LookupTable's variants: when each can run, what it costs and what it launches."""

from pathlib import Path
from typing import Any

from acl_py.kernels.addressing import Walk, broadcast_to, part
from acl_py.kernels.indices import Indexing
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.lookup.config import table_axes
from acl_py.kernels.plan import Plan
from acl_py.kernels.variant import Variant

_GENERAL = Program(
    Path(__file__).with_name("general.cl"),
    lambda job: element(job.config.src.dtype, bits_only=True),
)


def _plan_general(job: Job[Any], plan: Plan) -> None:
    config = job.config
    src, shape, picked = config.src.region, config.dst.sizes, table_axes(config)
    starts = src._replace(shape=tuple(1 if at in picked else n for at, n in enumerate(src.shape)))
    inputs = (broadcast_to(region, shape) for region in (config.indices.region, starts))
    walk = Walk.over(config.dst.region, *inputs, any_order=True)
    table = Walk.over(*[part(src, slice(picked[0], picked[-1] + 1), start=0)] * 3)
    operands = map(plan.operand, ("src", "indices", "dst"))
    how = Indexing(config, (table.count,), (0,))
    plan.launch(_GENERAL, "general", walk.count, *operands, walk, walk.count, how, table)


VARIANTS = (
    Variant(
        name="general",
        summary="A work-item for each element.",
        programs=(_GENERAL,),
        plan=_plan_general,
    ),
)
