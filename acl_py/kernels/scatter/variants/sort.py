"""Any reduction on a GPU, in the order of the indices."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common import radix_sort
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP, Program
from acl_py.kernels.core.plan import Plan, resident
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.scatter.geometry import (
    ScatterGeometry,
    ScatterJob,
    chance_of_a_hot_slot,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter.variants.winner import FEW_INDICES

_PAIRS = Program(Path(__file__).with_name("sort_pairs.cl"))
_RUNS = Program(Path(__file__).with_name("sort_runs.cl"), reduce_macros)

_PAIRS_EACH = 4  # as in sort_pairs.cl and sort_runs.cl
_LONG_POINT_RUN, _LONG_BLOCK_RUN = 256, 48  # updates of one slot that are worth a work-group
_STRIP_BITS = 4  # a narrow strip makes a tile deep, so that a long run takes few
_WAVES = 4  # of work-groups for long runs, so that the one with the longest has no other
_STEP_SECONDS = 5e-9  # for each update of a long run


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    if not shape.count:
        return
    updates, indices, dst = operands(plan)
    points = shape.width == 1
    limit = _LONG_POINT_RUN if points else _LONG_BLOCK_RUN
    most_long = shape.count // (limit + 1)
    long_count, long_runs = plan.scratch(4), plan.scratch(2 * job.word * most_long)
    pairs = radix_sort.Pairs.allocate(plan, shape.count, job.word)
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
    each = ceildiv(shape.count, _PAIRS_EACH)
    plan.launch(_PAIRS, "make_pairs", each, *making)
    pairs = radix_sort.sort(job, plan, pairs, shape.count, shape.slots)

    runs = (updates, dst, *pairs, long_count, long_runs, shape.places)
    if points:
        plan.launch(_RUNS, "apply_point_runs", each, *runs, limit)
    else:
        packs = shape.packs()
        plan.vector = packs.vector
        items = each * packs.per_block
        plan.launch(_RUNS, "apply_block_runs", items, *runs, limit, packs)
    strip_bits = min(_STRIP_BITS, (shape.width - 1).bit_length())
    strips = ceildiv(shape.width, 1 << strip_bits)
    items = min(most_long, shape.slots) * strips * GROUP
    items = min(items, _WAVES * resident(job, items))
    blocks = (shape.block, shape.width, strip_bits, Divisor(strips))
    plan.launch(_RUNS, "apply_long_runs", items, *runs, *blocks, group=GROUP)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    passes = radix_sort.passes(shape.slots)
    sorting = shape.count * job.word * (4 + 10 * passes)
    touched = shape.scattered_bytes(min(shape.count, shape.slots))
    applying = shape.elements * shape.itemsize + 2 * touched
    serial = shape.count * _STEP_SECONDS * (1 / shape.slots + chance_of_a_hot_slot(job))
    return job.seconds(nbytes=sorting + applying, launches=3 + 3 * passes) + serial


SORT = Variant(
    name="sort",
    summary="A stable radix sort groups the indices by slot; each group is applied in order.",
    programs=(_PAIRS, radix_sort.RADIX_SORT, _RUNS),
    rules=(*radix_sort.RULES, FEW_INDICES),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
