"""Large matrix products for GPUs."""

import math
from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.product.geometry import LHS, RHS, Family, Product
from acl_py.kernels.common.product.ways import packed_slots, packing_program, rhs_pitch, ways_of
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant, needs_local_memory, needs_work_groups
from acl_py.validate import Operand, Rule, function

_HEIGHT, _WIDTH, _ITEMS = 64, 128, 128
_RATE = 192e9  # as in `TileShape`
_ENDS = 52  # terms that take as long as a tile's start and end

_WORDS = Rule(
    "variant.term-size",
    Operand("lhs").dtype.isin(("float32", "int32", "uint32")),
    why="its registers and copies are for terms of 4 bytes",
)


def large_tiles(family: Family) -> Variant:
    def program(rhs_in_quads: bool) -> Program:
        sizes = {"HEIGHT": _HEIGHT, "WIDTH": _WIDTH, "ROWS": _HEIGHT * _WIDTH // 4 // _ITEMS}
        path = Path(__file__).with_suffix(".cl")
        return family.program(path, lambda job: sizes | {"RHS_IN_QUADS": rhs_in_quads})

    in_terms, in_quads, packing = program(False), program(True), packing_program(family)

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            chosen = in_quads if rhs_pitch(job, product)[0] else in_terms
            items, sides = _items(product), map(Divisor, _sides(product))
            product, rhs, ways = ways_of(job, plan, packing, product)
            arguments = *product.arguments(job, plan, rhs), ways, *sides
            plan.launch(chosen, "large_tiles", items, *arguments, group=_ITEMS)

    launch = family.fits_a_launch(lambda job, each: max(_items(each), packed_slots(job, each) // 2))

    @function
    def has_terms_in_runs(job: Job[Any]) -> bool:
        return all(_in_runs(job, each) for each in family.products(job.config))

    why = "a row's terms must be neighbours in lhs, and rhs transposed, in aligned quads or packed"
    in_runs = Rule("variant.term-runs", has_terms_in_runs(variant.job), why=why)
    return Variant(
        name="large_tiles",
        summary=f"A work-group takes {_HEIGHT} x {_WIDTH} results, and each work-item 8 x 8.",
        programs=(in_terms, in_quads, packing),
        plan=plan,
        rules=(_WORDS, needs_work_groups(_ITEMS), needs_local_memory(39), in_runs, launch),
        cost=lambda job: sum(_seconds(job, each) for each in family.products(job.config)),
        suits="gpu",
    )


def _sides(product: Product) -> tuple[int, int]:
    return ceildiv(product.width, _WIDTH), ceildiv(product.height, _HEIGHT)


def _items(product: Product) -> int:
    return product.count * math.prod(_sides(product)) * _ITEMS


def _in_runs(job: Job[Any], product: Product) -> bool:
    lhs, rhs = product.regions[LHS].strides[-1], product.regions[RHS].strides[-2]
    return product.depth < 2 or (lhs == 1 and (rhs == 1 or bool(rhs_pitch(job, product)[0])))


def _seconds(job: Job[Any], product: Product) -> float:
    rate = _RATE if job.device.ptx >= 80 else _RATE / 2  # a guess, without background copies
    groups = ceildiv(_items(product) // _ITEMS, job.device.compute_units)
    groups += groups % 2 * (groups > 1)  # two run at once, and the odd one takes as long
    return job.seconds() + (product.depth + _ENDS) * groups * _HEIGHT * _WIDTH / rate
