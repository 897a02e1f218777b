"""Products of float32 for GPUs, whose operands can be read and written 16 bytes at a time."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.geometry import (
    DST,
    LHS,
    REARRANGE,
    RHS,
    Family,
    Product,
    names,
    operands,
)
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import MAX_ITEMS, Plan
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, needs_local_memory
from acl_py.strides import Region
from acl_py.validate import Rule, function

_SOURCE = Path(__file__).with_suffix(".cl")
_HEIGHT, _WIDTH, _STEP = 128, 64, 16  # of a tile
_RATE, _LATENCY = 168e9, 1.3e-6  # as in a TileShape
_ROWS = 4  # for a work-item of `depthwise`


def _in_quads(region: Region, axis: int) -> bool:
    """Whether the axis is made of aligned runs of four."""
    start, shape, strides, _ = region
    others = [step for at, step in enumerate(strides) if at != axis % len(shape) and shape[at] > 1]
    return strides[axis] == 1 and not any(n % 4 for n in (start, shape[axis], *others))


def _rule(family: Family, fits: Callable[[Job[Any], Product], bool], why: str) -> Rule:
    @function
    def in_quads(job: Job[Any]) -> bool:
        called, infos = names(job.config), operands(job.config)
        is_plain = infos[LHS].dtype == "float32" and job.aligned(
            called[DST], called[LHS], called[RHS]
        )
        return is_plain and all(fits(job, each) for each in family.products(job.config))

    return Rule("variant.quads", in_quads(variant.job), why=why, basis="limit")


def quad_tiles(family: Family) -> Variant:
    program = family.program(
        _SOURCE, lambda job: {"HEIGHT": _HEIGHT, "WIDTH": _WIDTH, "STEP": _STEP}
    )
    items = _HEIGHT * _WIDTH // 64

    def counts(product: Product) -> tuple[int, int]:
        return ceildiv(product.width, _WIDTH), ceildiv(product.height, _HEIGHT)

    def is_ready(product: Product) -> bool:
        return not product.taps and _in_quads(product.regions[RHS], -1)

    def fits(job: Job[Any], product: Product) -> bool:
        is_few = product.count * math.prod(counts(product)) * items <= MAX_ITEMS
        can_pack = family.slides or names(job.config)[RHS] in job.constants
        both = all(_in_quads(product.regions[each], -1) for each in (DST, LHS))
        return both and is_few and product.depth > 0 and (can_pack or is_ready(product))

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            rhs, last = None, len(product.regions[RHS].shape) - 1
            if not is_ready(product):  # the terms in order, each a row
                order = (0, *range(2, last), 1, last) if product.taps else range(last + 1)
                product, rhs = product.rearranged(job, plan, order, aligned=True)
            size = product.count * math.prod(counts(product)) * items
            arguments = *product.arguments(job, plan, rhs), *map(Divisor, counts(product))
            plan.launch(program, "quad_tiles", size, *arguments, group=items)

    def seconds(job: Job[Any], product: Product) -> float:
        groups = ceildiv(product.count * math.prod(counts(product)), job.device.compute_units)
        step = max(groups * _HEIGHT * _WIDTH * _STEP / _RATE, _LATENCY)
        return (ceildiv(product.depth, _STEP) + 2) * step + job.seconds()

    why = "it needs float32, with terms and columns in aligned runs of four"
    return Variant(
        name="quad_tiles",
        summary="As tiles, with 16-byte accesses and 8 x 8 results for a work-item.",
        programs=(program, REARRANGE),
        plan=plan,
        rules=(
            FULL_GROUPS,
            needs_local_memory(25),
            _rule(family, fits, why),
        ),
        cost=lambda job: sum(seconds(job, each) for each in family.products(job.config)),
        suits="gpu",
    )


def depthwise(family: Family) -> Variant:
    program = family.program(_SOURCE, lambda job: {"ROWS": _ROWS})

    def fits(job: Job[Any], product: Product) -> bool:
        is_single = product.width == product.regions[RHS].shape[1] == 1
        both = all(_in_quads(product.regions[each], 0) for each in (DST, LHS))
        return is_single and both and 0 < product.depth <= DOT_BLOCK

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
        rules=(_rule(family, fits, why),),
        cost=lambda job: job.seconds(),
        suits="gpu",
    )
