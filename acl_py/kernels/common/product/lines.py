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
    RHS,
    Family,
    Product,
    number_size,
)
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan, Value, tasks
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant
from acl_py.strides import Region
from acl_py.validate import Rule, function

_VECTORS = 16
_LINE = 16 * _VECTORS


def lines(family: Family) -> Variant:
    program = family.program(Path(__file__).with_suffix(".cl"), lambda job: {"VECTORS": _VECTORS})

    def plan(job: Job[Any], plan: Plan) -> None:
        count = tasks(job, job.config.dst.size)
        workspace = plan.scratch(count * _LINE * number_size(job.config))
        for product in family.products(job.config):
            rhs: Value | None = None
            across, length, _ = _line(product)
            if across:
                product, rhs = product.rearranged(job, plan, (*range(1, len(product.taps) + 3), 0))
            planes = product.width if across else product.count * product.width
            lines = Divisor(product.height if across else product.height // length)
            own = across, Divisor(ceildiv(length, _LINE)), lines, planes, Divisor(product.width)
            extents = (_extent(product.regions[each]) for each in (LHS, RHS))
            arguments = *product.arguments(job, plan, rhs), *own, *extents, workspace
            plan.launch(program, "lines", count, *arguments, group=1)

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


def _line(product: Product) -> tuple[bool, int, int]:
    """Whether lines run across the groups, their length, and the step between their inputs."""
    strides = product.regions[LHS].strides
    if product.count > 1 and abs(strides[0]) < abs(strides[-2]):
        return True, product.count, strides[0]
    return False, product.regions[DST].shape[-2], strides[-2] * product.taps[-1].stride


def _extent(region: Region) -> Fields:
    """The offsets that an operand fills with no gap, or none."""
    walk = Walk.over(region, any_order=True)
    is_dense = walk.linear and walk.axes[0].strides == (1,)
    return Fields(region.start, region.start + walk.count * is_dense)


def _seconds(job: Job[Any], product: Product) -> float:
    _, length, step = _line(product)
    cycles = (product.depth + 3) * (4 + ceildiv(length, 16) * (3 if step == 1 else 16))
    count = product.count * product.height * product.width / length
    return job.seconds() + count * cycles / job.device.compute_units / 3e9
