"""Products for GPUs, in tiles of local memory."""

import math
from pathlib import Path
from typing import Any, NamedTuple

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
    is_quantized,
    number_size,
    operands,
)
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import FULL_GROUPS, Variant
from acl_py.validate import Rule, device, function

_SCRATCH_RATIO = 16  # the sums of blocks take at most this many times the operands' bytes


class TileShape(NamedTuple):
    """The macros of tiles.cl, and how fast it is.

    Attributes:
        rate: Multiply-adds a second on a busy compute unit.
        latency: The least time that a step takes.
    """

    height: int
    width: int
    rows: int
    columns: int
    step: int
    rate: float
    latency: float

    @property
    def items(self) -> int:
        return self.height // self.rows * (self.width // self.columns)


SHAPES = {
    "tiles": TileShape(128, 64, 8, 4, 16, 135e9, 1.3e-6),
    "small_tiles": TileShape(32, 64, 4, 4, 16, 95e9, 0.9e-6),
}


def tiles(family: Family, name: str) -> Variant:
    shape = SHAPES[name]

    def macros(job: Job[Any]) -> dict[str, int]:
        step = shape.step * 4 // number_size(job.config)
        return dict(
            zip(("HEIGHT", "WIDTH", "ROWS", "COLUMNS", "STEP"), (*shape[:4], step), strict=True)
        )

    program = family.program(Path(__file__).with_suffix(".cl"), macros)

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            rhs: Value | None = None
            if product.taps:  # with the channels innermost, in the order of the terms
                last = len(product.taps) + 2
                product, rhs = product.rearranged(job, plan, (0, last, *range(2, last), 1))
            arguments, down = product.arguments(job, plan, rhs), product.runs_down(DST)
            blocks = min(_options(job, product), key=lambda n: _seconds(job, product, shape, n))
            size = product.count * product.height * product.width
            parts = plan.scratch(blocks * size * number_size(job.config)) if blocks > 1 else None
            counts = (*_tiles(product, shape), blocks)
            way = Fields(not product.runs_down(LHS), product.runs_down(RHS), down)
            items = product.count * math.prod(counts) * shape.items
            own = way, *map(Divisor, counts), parts or arguments[-1]
            plan.launch(program, "tiles", items, *arguments, *own, group=shape.items)
            if parts:
                sides = map(Divisor, (product.width, product.height)[:: -1 if down else 1])
                plan.launch(program, "add_parts", size, *arguments, down, *sides, blocks, parts)

    def cost(job: Job[Any]) -> float:
        return sum(
            min(_seconds(job, product, shape, blocks) for blocks in _options(job, product))
            for product in family.products(job.config)
        )

    @function
    def work_items(job: Job[Any]) -> int:
        products = family.products(job.config)
        return max(each.count * math.prod(_tiles(each, shape)) for each in products) * shape.items

    @function
    def local_bytes(job: Job[Any]) -> int:
        sides = shape.height + shape.width + 8
        totals = 16 * (shape.items + shape.height // shape.rows) * number_size(job.config)
        return max(8 * shape.step * sides, totals) + 16 * sides

    fits = Rule(
        "variant.local-memory",
        local_bytes(variant.job) <= device.local_memory,
        why="its tiles must fit in local memory",
        basis="limit",
    )
    one_launch = Rule(
        "variant.launch-size",
        work_items(variant.job) <= MAX_ITEMS,
        why="it starts a work-group for each tile",
        basis="limit",
    )
    return Variant(
        name=name,
        summary=f"A work-group takes {shape.height} x {shape.width} results through local memory. "
        "Where those are few, each block of terms has work-groups of its own.",
        programs=(program, REARRANGE) if family.slides else (program,),
        plan=plan,
        rules=(FULL_GROUPS, fits, one_launch),
        cost=cost,
        suits="gpu",
    )


def _tiles(product: Product, shape: TileShape) -> tuple[int, int]:
    return ceildiv(product.width, shape.width), ceildiv(product.height, shape.height)


def _options(job: Job[Any], product: Product) -> list[int]:
    """The numbers of work-groups that may share a tile's terms."""
    blocks = ceildiv(product.depth, DOT_BLOCK)
    nbytes = blocks * product.count * product.height * product.width * number_size(job.config)
    held = sum(info.size * info.dtype.itemsize for info in operands(job.config).values())
    fits = nbytes <= min(_SCRATCH_RATIO * held, job.device.max_buffer, MAX_ITEMS // 128)
    return [1, blocks] if blocks > 1 and fits else [1]


def _seconds(job: Job[Any], product: Product, shape: TileShape, blocks: int) -> float:
    groups = product.count * math.prod(_tiles(product, shape)) * blocks
    terms = shape.step * (2 if is_quantized(job.config) else 1)  # in the time of a step
    steps = ceildiv(DOT_BLOCK if blocks > 1 else product.depth, terms) + 2
    work = ceildiv(groups, job.device.compute_units) * shape.height * shape.width * shape.step
    parts = (blocks > 1) * 2 * blocks * product.count * product.height * product.width * 4
    return steps * max(work / shape.rate, shape.latency) + job.seconds(
        nbytes=parts, launches=1 + (blocks > 1)
    )
