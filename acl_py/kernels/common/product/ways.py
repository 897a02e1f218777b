"""How a tile's operands are fetched: tile.cl's `Ways`, and the packing of rhs that they need."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.product.geometry import (
    DST,
    LHS,
    RHS,
    Family,
    Product,
    is_quantized,
    names,
    number_size,
    operands,
)
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.runtime.commands import Buffer

_REUSES = 1024  # rows that repay packing rhs at each run


def packing_program(family: Family) -> Program:
    return family.program(Path(__file__).with_name("pack.cl"), lambda job: {}, stores=False)


def rhs_pitch(job: Job[Any], product: Product) -> tuple[int, bool]:
    """Of its rows of quads, or 0 if it is fetched term by term; and whether it is packed first."""
    if not (product.taps or is_quantized(job.config)):
        if not _is_as_stored(job):
            return 0, False
        if product.in_runs(job, RHS, 4):
            return product.regions[RHS].strides[-2], False
        if names(job.config)[RHS] not in job.constants and product.height < _REUSES:
            return 0, False
    return round_up(product.width, 4), True


def ways_of(
    job: Job[Any], plan: Plan, packing: Program, product: Product
) -> tuple[Product, Value | None, Fields]:
    """They follow the product as it is then read, and its rhs if that is packed."""
    lhs_in_quads = _is_as_stored(job) and product.in_runs(job, LHS, 4 * _terms(job))
    rhs, (pitch, is_packed) = None, rhs_pitch(job, product)
    if is_packed:
        product, rhs = _packed(job, plan, packing, product, pitch)
    lhs_down, rhs_down, dst_down = map(product.runs_down, (LHS, RHS, DST))
    lhs_in_words = product.regions[LHS].strides[-1] == 1 and job.aligned(names(job.config)[LHS])
    dst_in_quads = product.in_runs(job, DST, 4)
    ways = Fields(lhs_in_quads, lhs_in_words, lhs_down, pitch, rhs_down, dst_in_quads, dst_down)
    return product, rhs, ways


def _is_as_stored(job: Job[Any]) -> bool:
    return operands(job.config)[LHS].dtype.itemsize * _terms(job) >= 4


def _terms(job: Job[Any]) -> int:
    """In a slot."""
    return 4 if is_quantized(job.config) else 1


def slots_in_row(job: Job[Any], product: Product) -> int:
    return ceildiv(product.depth, _terms(job))


def packed_slots(job: Job[Any], product: Product) -> int:
    """Of a packed rhs."""
    return product.rhs_alone().count * slots_in_row(job, product) * round_up(product.width, 4)


def _packed(
    job: Job[Any], plan: Plan, program: Program, product: Product, pitch: int
) -> tuple[Product, Value]:
    rows, slots = slots_in_row(job, product), packed_slots(job, product)

    def write(plan: Plan, source: Buffer, packed: Buffer) -> None:
        sides = Divisor(pitch), Divisor(rows or 1)
        plan.launch(program, "pack", slots, product.rhs_alone().struct(), source, packed, *sides)

    packed = plan.packed(names(job.config)[RHS], max(slots, 1) * number_size(job.config), write)
    return product.rhs_in_steps(rows * pitch), packed
