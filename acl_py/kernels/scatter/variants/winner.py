"""Overwriting on a GPU, where each slot's last update wins."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Program, element
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.config import indices, reduction
from acl_py.kernels.scatter.geometry import LINE_BYTES, ScatterGeometry, ScatterJob, operands
from acl_py.validate import Rule, product

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"),
    lambda job: element(job.config.dst.dtype, bits_only=True) | {"REDUCTION": "UPDATE"},
)

_PACKS_EACH = 4  # as in winner.cl


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    packs = shape.packs()
    plan.vector = packs.vector
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    winners, items = plan.scratch(4 * shape.slots, zeroed=True), shape.slots * packs.per_block
    finding = (
        indices,
        shape.batch,
        shape.count,
        shape.to_slot,
        shape.count > 4 * shape.slots,
        winners,
    )
    plan.launch(_PROGRAM, "find_winners", shape.count, *finding)
    batch, places = shape.batch, shape.places
    if packs.one_aligned_row and batch.linear and places.linear:
        lanes = packs.vector
        sources = (batch.starts[1] // lanes, batch.axes[0].strides[1] // lanes)
        targets = (places.starts[0] // lanes, places.axes[0].strides[0] // lanes)
        copying = (updates, dst, winners, *sources, *targets, Divisor(packs.per_block), items)
        plan.launch(_PROGRAM, "copy_winning_rows", ceildiv(items, _PACKS_EACH), *copying)
    else:
        plan.launch(
            _PROGRAM, "copy_winners", items, updates, dst, winners, batch, places, packs, items
        )


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    if shape.slots > max(16 * shape.count, 2**16):
        return float("inf")  # a few updates must not pay for all of a huge dst
    finding = 8 * shape.slots * shape.packs().per_block + LINE_BYTES * shape.count
    copying = 2 * shape.scattered_bytes(min(shape.count, shape.slots))
    return job.seconds(nbytes=finding + copying, launches=3)


FEW_INDICES = Rule(
    "scatter.variant.index-count",
    product(indices.shape[:-1]) < 2**32,
    why="it counts the indices in 32 bits",
)
WINNER = Variant(
    name="winner",
    summary="An atomic maximum finds each slot's last index, and only that block is copied.",
    programs=(_PROGRAM,),
    rules=(
        Rule("scatter.variant.update", reduction == "update", why="it only overwrites"),
        FEW_INDICES,
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
