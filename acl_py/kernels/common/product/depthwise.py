"""Convolutions of float32 with a channel for each group, for GPUs."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.geometry import DST, LHS, REARRANGE, RHS, Family, names
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.validate import Rule, function

_ROWS = 4  # places for a work-item


def depthwise(family: Family) -> Variant:
    program = family.program(Path(__file__).with_suffix(".cl"), lambda job: {"ROWS": _ROWS})

    @function
    def in_quads(job: Job[Any]) -> bool:
        is_plain = job.config.src.dtype == "float32" and job.aligned(names(job.config)[RHS])
        return is_plain and all(
            each.width == each.regions[RHS].shape[1] == 1
            and 0 < each.depth <= DOT_BLOCK
            and all(each.in_runs(job, operand, 4, axis=0) for operand in (DST, LHS))
            for each in family.products(job.config)
        )

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            order = (*range(1, len(product.taps) + 3), 0)
            product, rhs = product.rearranged(job, plan, order, aligned=True)
            count = (quads := product.count // 4) * ceildiv(product.height, _ROWS)
            arguments = *product.arguments(job, plan, rhs), Divisor(quads), count
            plan.launch(program, "depthwise", count, *arguments)

    why = "it needs float32 with a channel for each group, and those in aligned runs of four"
    return Variant(
        name="depthwise",
        summary="A work-item takes four channels at a few places.",
        programs=(program, REARRANGE),
        plan=plan,
        rules=(Rule("variant.quads", in_quads(variant.job), why=why, basis="limit"),),
        cost=lambda job: job.seconds(),
        suits="gpu",
    )
