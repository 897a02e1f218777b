"""Products for GPUs, in tiles of local memory."""

import enum
import math
from pathlib import Path
from typing import Any, NamedTuple

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.product.geometry import (
    LHS,
    RHS,
    Family,
    Product,
    is_quantized,
    number_size,
    operands,
)
from acl_py.kernels.common.product.ways import packed_slots, packing_program, slots_in_row, ways_of
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job, Macros, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan
from acl_py.kernels.core.variant import FULL_GROUPS, Variant
from acl_py.runtime.commands import AFFINITY, MAX_TASKS
from acl_py.validate import Rule, device, function

_SCRATCH_RATIO = 16  # the sums of blocks take at most this many times the operands' bytes
_MERGE_SECONDS = 1.5e-6
_BRIEF = 64  # terms so few that a tile spends much of its time waiting for the first


class _Duty(enum.IntEnum):
    WHOLE, SPLIT_AND_MERGE, SPLIT, MERGE = range(4)


class TileShape(NamedTuple):
    """The macros of tiles.cl, and how fast it is.

    Attributes:
        rate: Products of slots a second, on a busy compute unit.
        latency: The least time for each slot of a row.
    """

    height: int
    width: int
    rows: int
    step: int
    stages: int
    rate: float
    latency: float

    @property
    def items(self) -> int:
        return self.height // self.rows * (self.width // 4)

    def local_bytes(self, job: Job[Any]) -> int:
        stage = self.height * (self.step + 4) + self.step * (self.width + 4)
        slots = max(self.stages * stage, self.height * (self.width + 4))
        return slots * number_size(job.config) + 16 * (self.height + self.width)

    def fitted(self, job: Job[Any]) -> "TileShape":
        """Without copies in the background, more than two stages would gain nothing."""
        shape = self if job.device.ptx >= 80 else self._replace(stages=2)
        fits = shape.local_bytes(job) <= job.device.local_memory
        return shape if fits else shape._replace(step=self.step // 2)


SHAPES = {
    "tiles": TileShape(64, 64, 8, 32, 2, 165e9, 32e-9),
    "medium_tiles": TileShape(32, 32, 4, 32, 3, 150e9, 17e-9),
    "small_tiles": TileShape(16, 32, 2, 32, 4, 115e9, 12e-9),
}


def tiles(family: Family, name: str, shape: TileShape) -> Variant:
    def macros(job: Job[Any]) -> Macros:
        sizes = zip(("HEIGHT", "WIDTH", "ROWS", "STEP", "STAGES"), shape.fitted(job), strict=False)
        lhs, rhs = ("s" if operands(job.config)[o].dtype.kind == "i" else "u" for o in (LHS, RHS))
        signs = {"LHS_SIGN": lhs, "RHS_SIGN": rhs} if is_quantized(job.config) else {}
        return {**{macro: int(size) for macro, size in sizes}, **signs}

    program = family.program(Path(__file__).with_suffix(".cl"), macros)
    packing = packing_program(family)

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            _launch(job, plan, program, packing, product, shape)

    def cost(job: Job[Any]) -> float:
        return sum(_fastest(job, each, shape)[0] for each in family.products(job.config))

    def work_items(job: Job[Any], product: Product) -> int:
        return max(math.prod(_tiles(product, shape)) * shape.items, packed_slots(job, product) // 2)

    @function
    def local_bytes(job: Job[Any]) -> int:
        return shape.fitted(job).local_bytes(job)

    fits = Rule(
        "variant.local-memory",
        local_bytes(variant.job) <= device.local_memory,
        why="its tiles must fit in local memory",
        basis="limit",
    )
    return Variant(
        name=name,
        summary=f"A work-group takes {shape.height} x {shape.width} results through local memory. "
        "Where those are few, each block of terms has work-groups of its own.",
        programs=(program, packing),
        plan=plan,
        rules=(FULL_GROUPS, fits, family.fits_a_launch(work_items)),
        cost=cost,
        suits="gpu",
    )


def _launch(
    job: Job[Any],
    plan: Plan,
    program: Program,
    packing: Program,
    product: Product,
    shape: TileShape,
) -> None:
    _, blocks = _fastest(job, product, shape)
    product, rhs, ways = ways_of(job, plan, packing, product)
    *sides, _ = counts = _tiles(product, shape)
    arguments = *product.arguments(job, plan, rhs), ways, *map(Divisor, (*sides, blocks))
    count, parts, duties = math.prod(counts), None, [_Duty.WHOLE]
    if blocks > 1:
        parts = plan.scratch(_parts_bytes(job, product, shape, blocks))
        duties = [_Duty.SPLIT_AND_MERGE] if job.device.ptx else [_Duty.SPLIT, _Duty.MERGE]
    units = job.device.compute_units
    is_brief = shape == SHAPES["tiles"] and product.depth <= _BRIEF and not product.taps
    stagger = units if is_brief and count >= 8 * units and not is_quantized(job.config) else 0
    for duty in duties:
        items = count * (1 if duty == _Duty.MERGE else blocks) * shape.items
        counters = AFFINITY if duty == _Duty.SPLIT_AND_MERGE else None
        own = duty, stagger, parts, counters
        plan.launch(program, "tiles", items, *arguments, *own, group=shape.items)


def _tiles(product: Product, shape: TileShape) -> tuple[int, int, int]:
    return ceildiv(product.width, shape.width), ceildiv(product.height, shape.height), product.count


def _parts_bytes(job: Job[Any], product: Product, shape: TileShape, blocks: int) -> int:
    results = math.prod(_tiles(product, shape)) * shape.height * shape.width
    return blocks * results * number_size(job.config)


def _fastest(job: Job[Any], product: Product, shape: TileShape) -> tuple[float, int]:
    """Its seconds, and the number of work-groups that then share a tile's terms."""
    depth, count = slots_in_row(job, product), math.prod(_tiles(product, shape))

    def seconds(blocks: int) -> float:
        slots = round_up(DOT_BLOCK if blocks > 1 else depth, shape.step) + shape.step
        groups = ceildiv(count * blocks, job.device.compute_units)
        each = max(groups * shape.height * shape.width / shape.rate, shape.latency)
        parts = (blocks > 1) * _parts_bytes(job, product, shape, blocks)
        return slots * each + (blocks > 1) * _MERGE_SECONDS + job.seconds(nbytes=parts)

    blocks = ceildiv(depth, DOT_BLOCK)
    held = sum(info.size * info.dtype.itemsize for info in operands(job.config).values())
    room = min(_SCRATCH_RATIO * held, job.device.max_buffer)
    may_split = count <= MAX_TASKS and _parts_bytes(job, product, shape, blocks) <= room
    may_split &= count * blocks * shape.items <= MAX_ITEMS
    return min((seconds(n), n) for n in ((1, blocks) if blocks > 1 and may_split else (1,)))
