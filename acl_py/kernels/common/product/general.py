"""Products of any shape, straight from global memory."""

from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.product.geometry import DST, Family, Product
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant

_ROWS = 4


def general(family: Family) -> Variant:
    program = family.program(Path(__file__).with_suffix(".cl"), lambda job: {"ROWS": _ROWS})

    def plan(job: Job[Any], plan: Plan) -> None:
        for product in family.products(job.config):
            down, columns = product.runs_down(DST), product.count * product.width
            bands = ceildiv(product.height, _ROWS)
            order = down, Divisor(bands if down else columns), Divisor(product.width)
            plan.launch(program, "general", bands * columns, *product.arguments(job, plan), *order)

    return Variant(
        name="general",
        summary="A work-item adds up a few elements of dst.",
        programs=(program,),
        plan=plan,
        cost=lambda job: sum(_seconds(job, each) for each in family.products(job.config)),
    )


def _seconds(job: Job[Any], product: Product) -> float:
    items = ceildiv(product.height, _ROWS) * product.count * product.width
    each = items / job.device.compute_units
    # On a GPU a term waits for memory, unless a compute unit has enough work-items to be busy.
    term = max(300e-9, each * 0.25e-9) if job.gpu else each * 4e-9
    return job.seconds() + (product.depth + 2) * term
