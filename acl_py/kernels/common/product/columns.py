"""Matrix products with a row or a few, for GPUs."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.geometry import (
    REARRANGE,
    RHS,
    Family,
    Product,
    names,
    number_size,
    operands,
)
from acl_py.kernels.core.job import GROUP, Job, Macros, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, resident
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, needs_local_memory

_SIDE = 32
_BLOCKS = GROUP // _SIDE
_ROUND_SECONDS = 3e-6  # for a work-item's block of terms, however idle the device is


def columns(family: Family) -> Variant:
    def in_batches(terms: int) -> Program:
        def macros(job: Job[Any]) -> Macros:
            batch = 16 if number_size(job.config) == 8 else terms
            return {"SIDE": _SIDE, "BLOCKS": _BLOCKS, "BATCH": batch}

        return family.program(Path(__file__).with_suffix(".cl"), macros)

    # Long batches hide the wait for memory, but take the registers that more work-items could.
    deep, shallow = in_batches(64), in_batches(16)

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            rhs = None
            if _packs_rhs(job):  # in rows that start with a cache line
                order, pitch = range(len(product.regions[RHS].shape)), min(_SIDE, product.width)
                product, rhs = product.rearranged(job, plan, order, pitch=pitch or 1)
            sides = Divisor(ceildiv(product.width, _SIDE)), Divisor(product.height)
            arguments = *product.arguments(job, plan, rhs), *sides
            items = _items(product)
            program = deep if items <= resident(job, MAX_ITEMS) // 3 else shallow
            plan.launch(program, "columns", items, *arguments, group=_group(product))

    return Variant(
        name="columns",
        summary="A work-item adds up one block of terms for one result, straight from memory.",
        programs=(deep, shallow, REARRANGE),
        plan=plan,
        rules=(FULL_GROUPS, needs_local_memory(20), family.fits_a_launch(lambda job, p: _items(p))),
        cost=lambda job: sum(_seconds(job, each) for each in family.products(job.config)),
        suits="gpu",
    )


def _packs_rhs(job: Job[Any]) -> bool:
    """If it is constant, and neither broadcast nor too large. Padding at most doubles it."""
    rhs, is_constant = operands(job.config)[RHS], names(job.config)[RHS] in job.constants
    return is_constant and 2 * rhs.nbytes <= job.device.max_buffer and not rhs.region.meets_itself()


def _group(product: Product) -> int:
    return _SIDE * min(_BLOCKS, ceildiv(product.depth, DOT_BLOCK) or 1)


def _items(product: Product) -> int:
    return product.count * product.height * ceildiv(product.width, _SIDE) * _group(product)


def _seconds(job: Job[Any], product: Product) -> float:
    """Each row reads all of rhs, and at a fraction of the rate if that is not coalesced."""
    is_scattered = product.runs_down(RHS) and not _packs_rhs(job)
    terms = _items(product) // _group(product) * _SIDE * (product.depth + 16)
    size = max(3, operands(job.config)[RHS].dtype.itemsize) * (4 if is_scattered else 1)
    rounds = min(1, product.depth / DOT_BLOCK) * ceildiv(product.depth, _BLOCKS * DOT_BLOCK)
    return job.seconds(nbytes=0.65 * terms * size) + rounds * _ROUND_SECONDS
