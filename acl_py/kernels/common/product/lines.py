"""Convolutions with few channels in a group, for CPUs."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.geometry import (
    DST,
    LHS,
    REARRANGE,
    Family,
    Product,
    number_size,
)
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant
from acl_py.strides import Region
from acl_py.validate import Rule, function

_VECTORS, _PLACES = 16, 4
_LINE = 16 * _VECTORS


def lines(family: Family) -> Variant:
    macros = {"VECTORS": _VECTORS, "PLACES": _PLACES}
    program = family.program(Path(__file__).with_suffix(".cl"), lambda job: macros)

    def plan(job: Job[Any], plan: Plan) -> None:
        count, products = tasks(job, job.config.dst.size), family.products(job.config)
        room = max(ceildiv(each.count, 16) * _runs_across(each) for each in products)
        vectors = max(_VECTORS, (_PLACES + 1) * room)
        workspace = plan.scratch(count * vectors * 16 * number_size(job.config))
        for product in products:
            if _runs_across(product):
                product, rhs = product.rearranged(job, plan, (*range(1, len(product.taps) + 3), 0))
                arguments = *product.arguments(job, plan, rhs), room, workspace
                plan.launch(program, "across", count, *arguments, group=1)
            else:
                length = product.regions[DST].shape[-2]
                lines = product.height // length
                cuts = Divisor(ceildiv(length, _LINE)), Divisor(lines), Divisor(product.width)
                own = *cuts, _extent(product.regions[LHS]), workspace
                plan.launch(program, "along", count, *product.arguments(job, plan), *own, group=1)

    @function
    def terms(job: Job[Any]) -> int:
        return max(product.depth for product in family.products(job.config))

    one_block = Rule(
        "variant.terms",
        terms(variant.job) <= DOT_BLOCK,
        why="it adds up one block of terms",
        basis="limit",
    )
    return Variant(
        name="lines",
        summary="A core adds up a vector of results at a time, across the groups or along a row.",
        programs=(program, REARRANGE),
        plan=plan,
        rules=(one_block,),
        cost=lambda job: sum(_seconds(job, each) for each in family.products(job.config)),
        suits="cpu",
    )


def _runs_across(product: Product) -> bool:
    return product.count >= 16 and product.regions[LHS].strides[0] == 1


def _extent(region: Region) -> Fields:
    """The offsets that an operand fills with no gap, or none."""
    walk = Walk.over(region, any_order=True)
    is_dense = walk.linear and walk.axes[0].strides == (1,)
    return Fields(region.start, region.start + walk.count * is_dense)


def _seconds(job: Job[Any], product: Product) -> float:
    length, step = product.count, 1
    if not _runs_across(product):
        length = product.regions[DST].shape[-2]
        step = product.regions[LHS].strides[-2] * product.taps[-1].stride
    cycles = (product.depth + 3) * (4 + ceildiv(length, 16) * (3 if step == 1 else 16))
    count = product.count * product.height * product.width / length
    return job.seconds() + count * cycles / job.device.compute_units / 3e9
