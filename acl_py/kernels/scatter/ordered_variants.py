"""Scatter on a GPU where the order of the indices matters."""

from acl_py.kernels import radix_sort
from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import GROUP, element
from acl_py.kernels.plan import Plan, resident
from acl_py.kernels.scatter.geometry import (
    LINE_BYTES,
    Geometry,
    ScatterJob,
    chance_of_a_crowd,
    operands,
    program,
)
from acl_py.kernels.scatter.rules import indices, reduction
from acl_py.kernels.variant import Variant
from acl_py.validate import Rule, product

_WINNER = program(
    "winner.cl", lambda job: element(job.config.dst.dtype, bits_only=True) | {"REDUCTION": "UPDATE"}
)
_PAIRS = program("pairs.cl", lambda job: {})
_RUNS = program("runs.cl")

_PAIRS_EACH = 4  # as in pairs.cl
_PACKS_EACH = 4  # as in winner.cl
_LONG_POINT_RUN, _LONG_BLOCK_RUN = 256, 32  # updates of one slot that are worth a work-group
_STEP_SECONDS = 5e-9  # for each update of a long run


def _plan_winner(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    packs = shape.packs()
    plan.vector = packs.vector
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    winners, items = plan.scratch(4 * shape.slots, zeroed=True), shape.slots * packs.per_block
    electing = (
        indices,
        shape.batch,
        shape.count,
        shape.to_slot,
        shape.count > 4 * shape.slots,
        winners,
    )
    plan.launch(_WINNER, "elect", shape.count, *electing)
    batch, places = shape.batch, shape.places
    if packs.one_aligned_row and batch.linear and places.linear:
        lanes = packs.vector
        sources = (batch.starts[1] // lanes, batch.axes[0].strides[1] // lanes)
        targets = (places.starts[0] // lanes, places.axes[0].strides[0] // lanes)
        copying = (updates, dst, winners, *sources, *targets, Divisor(packs.per_block), items)
        plan.launch(_WINNER, "copy_winning_rows", -(-items // _PACKS_EACH), *copying)
    else:
        plan.launch(
            _WINNER, "copy_winners", items, updates, dst, winners, batch, places, packs, items
        )


def _cost_winner(job: ScatterJob) -> float:
    shape = Geometry(job)
    if shape.slots > max(16 * shape.count, 2**16):
        return float("inf")  # a few updates must not pay for all of a huge dst
    electing = 8 * shape.slots * shape.packs().per_block + LINE_BYTES * shape.count
    copying = 2 * shape.scattered_bytes(min(shape.count, shape.slots))
    return job.seconds(nbytes=electing + copying, launches=3)


def _plan_sort(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    points = shape.width == 1
    limit = _LONG_POINT_RUN if points else _LONG_BLOCK_RUN
    most_long = shape.count // (limit + 1)
    long_count, long_runs = plan.scratch(4), plan.scratch(2 * job.word * most_long)
    pairs = radix_sort.Pairs.allocate(job, plan, shape.count)
    carried = shape.itemsize if points and shape.itemsize <= 4 else 0
    making = (
        updates,
        indices,
        shape.batch,
        shape.count,
        shape.to_slot,
        carried,
        *pairs,
        long_count,
    )
    plan.launch(_PAIRS, "make_pairs", -(-shape.count // _PAIRS_EACH), *making)
    pairs = radix_sort.sort(job, plan, pairs, shape.count, shape.slots)

    runs = (updates, dst, *pairs, long_count, long_runs, shape.places)
    if points:
        plan.launch(_RUNS, "apply_point_runs", shape.count, *runs, limit)
    else:
        packs = shape.packs()
        plan.vector = packs.vector
        plan.launch(_RUNS, "apply_block_runs", shape.count * packs.per_block, *runs, limit, packs)
    strip_bits = min(5, (shape.width - 1).bit_length())
    strips = -(-shape.width >> strip_bits)
    items = resident(job, min(most_long, shape.slots) * strips * GROUP)
    blocks = (shape.block, shape.width, strip_bits, Divisor(strips))
    plan.launch(_RUNS, "apply_long_runs", items, *runs, *blocks, group=GROUP)


def _cost_sort(job: ScatterJob) -> float:
    shape = Geometry(job)
    passes = radix_sort.passes(shape.slots)
    sorting = shape.count * job.word * (4 + 10 * passes)
    touched = shape.scattered_bytes(min(shape.count, shape.slots))
    applying = shape.elements * shape.itemsize + 2 * touched
    in_turn = shape.count * _STEP_SECONDS * (1 / shape.slots + chance_of_a_crowd(job))
    return job.seconds(nbytes=sorting + applying, launches=3 + 3 * passes) + in_turn


FEW_INDICES = Rule(
    "scatter.variant.index-count",
    product(indices.shape[:-1]) < 2**32,
    why="it numbers the indices in 32 bits",
)
WINNER = Variant(
    name="winner",
    summary="An atomic maximum finds each slot's last index, and only that block is copied.",
    programs=(_WINNER,),
    rules=(
        Rule("scatter.variant.update", reduction == "update", why="it only overwrites"),
        FEW_INDICES,
    ),
    plan=_plan_winner,
    cost=_cost_winner,
    suits="gpu",
)
SORT = Variant(
    name="sort",
    summary="A stable radix sort groups the indices by slot; each group is applied in order.",
    programs=(_PAIRS, radix_sort.RADIX_SORT, _RUNS),
    rules=radix_sort.RULES,
    plan=_plan_sort,
    cost=_cost_sort,
    suits="gpu",
)
