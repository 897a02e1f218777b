"""Products for CPUs, in vector registers."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.exact import DOT_BLOCK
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
from acl_py.kernels.core.plan import Plan, Value, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.runtime.commands import Buffer, Packed

_ROWS, _PANEL = 6, 16  # a panel's columns are one vector
_MAX_HEIGHT, _MAX_WIDTH = 144, 512  # of a block, whose sums and rows of lhs stay in a core's cache


def panels(family: Family) -> Variant:
    def macros(job: Job[Any]) -> dict[str, int]:
        return {"ROWS": _ROWS, "MAX_HEIGHT": _MAX_HEIGHT, "VECTOR_BYTES": job.device.vector_bytes}

    program = family.program(Path(__file__).with_suffix(".cl"), macros)

    def plan(job: Job[Any], plan: Plan) -> None:
        products = family.products(job.config)
        blocks = [_block(job, product) for product in products]
        room = max(_room(height, width) for height, width, _ in blocks)
        most = max(count for *_, count in blocks)
        workspace = plan.scratch(most * room * _PANEL * number_size(job.config))
        for product, (height, width, count) in zip(products, blocks, strict=True):
            packed: Value | None = None
            is_reused = product.height > height or names(job.config)[RHS] in job.constants
            if is_reused and product.depth and not is_quantized(job.config):
                product, packed = _packed(job, plan, program, product)
            flags = product.runs_down(DST), _stays(job, product), packed is not None
            own = height, width, *flags, packed or workspace
            arguments = *product.arguments(job, plan), *own, workspace, room
            plan.launch(program, "panels", count, *arguments, group=1)

    return Variant(
        name="panels",
        summary="A core multiplies a block of rows by panels of columns, in vector registers.",
        programs=(program,),
        plan=plan,
        cost=lambda job: sum(_seconds(job, each) for each in family.products(job.config)),
        suits="cpu",
    )


def _block(job: Job[Any], product: Product) -> tuple[int, int, int]:
    """The height and width of a block, cut so that each task has about as many, and the tasks."""
    count = tasks(job, product.count * product.height * product.width * (product.depth // 16 + 1))
    down, across = ceildiv(product.height, _MAX_HEIGHT), ceildiv(product.width, _MAX_WIDTH)
    while (blocks := product.count * down * across) % count and blocks < 8 * count:
        if product.height // down > product.width // across:
            down += 1
        else:
            across += 1
    height, width = ceildiv(product.height, down), ceildiv(product.width, across)
    return round_up(height, _ROWS), round_up(width, _PANEL), count


def _stays(job: Job[Any], product: Product) -> bool:
    """Whether lhs is read in place: it needs no conversion, and a row has few cache lines."""
    _, (*_, channels), (*_, step), _ = product.regions[LHS]
    is_number = operands(job.config)[LHS].dtype.itemsize == number_size(job.config)
    return is_number and (step == 1 or channels < _PANEL)


def _room(height: int, width: int) -> int:
    """A task's workspace, in vectors: a block's sums, two panels, and the block's rows of lhs."""
    return height * ((width + DOT_BLOCK) // _PANEL + 2) + 2 * DOT_BLOCK


def _packed(
    job: Job[Any], plan: Plan, program: Program, product: Product
) -> tuple[Product, Buffer | Packed]:
    alone, count = product.rhs_alone(), ceildiv(product.width, _PANEL)
    vectors = count * product.depth

    def write(plan: Plan, source: Buffer, packed: Buffer) -> None:
        plan.launch(program, "pack", alone.count * count, alone.struct(), source, packed, group=1)

    nbytes = alone.count * vectors * _PANEL * number_size(job.config)
    return product.rhs_in_steps(vectors), plan.packed(names(job.config)[RHS], nbytes, write)


def _seconds(job: Job[Any], product: Product) -> float:
    cycles = (product.height + 8) * (ceildiv(product.width, _PANEL) + 1) * (
        product.depth + 16
    ) + 300
    return job.seconds() + product.count * cycles / job.device.compute_units / 3e9
