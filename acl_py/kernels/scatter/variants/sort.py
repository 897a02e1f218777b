"""Any reduction on a GPU, in the order of the indices."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common import radix_sort
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.radix_sort import Pairs
from acl_py.kernels.core.job import GROUP, Program
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, resident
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
_SORT, _SHORT_SORT = (radix_sort.program(drops=True, short=short) for short in (False, True))
_RUNS = Program(Path(__file__).with_name("sort_runs.cl"), reduce_macros)

_PAIRS_EACH = 4  # as in sort_pairs.cl and sort_runs.cl
_FEW_PAIRS = 2**17
_LONG_POINT_RUN, _LONG_BLOCK_RUN = 256, 48  # updates of one slot that are worth a work-group
_STRIP_BITS = 4  # a narrow strip makes a tile deep, so that a long run takes few
_WAVES = 4  # of work-groups for long runs, so that the one with the longest has no other
_STEP_SECONDS = 5e-9  # for each update of a long run


class Sorting:
    """The launches that make a pair for each index, sort them, and apply the runs of one slot."""

    def __init__(self, job: ScatterJob, plan: Plan, shape: ScatterGeometry) -> None:
        self._job, self._plan, self._shape = job, plan, shape
        self._limit = _LONG_POINT_RUN if shape.width == 1 else _LONG_BLOCK_RUN
        self._most_long = shape.count // (self._limit + 1)
        self._long = plan.scratch(4), plan.scratch(2 * job.word * self._most_long)
        self.pairs, self._spare = (Pairs.allocate(plan, shape.count, job.word) for _ in range(2))

    def make(self) -> None:
        shape, (updates, indices, _) = self._shape, operands(self._plan)
        carried = shape.itemsize if shape.width == 1 and shape.itemsize <= 4 else 0
        making = updates, indices, shape.batch, shape.count, shape.to_slot, carried
        each = ceildiv(shape.count, _PAIRS_EACH)
        self._plan.launch(_PAIRS, "make_pairs", each, *making, *self.pairs, self._long[0])

    def sort(self, keys: int, *, unit: int = 1) -> None:
        count, arrays = self._shape.count, (self.pairs, self._spare)
        program = _SHORT_SORT if count <= _FEW_PAIRS else _SORT
        self.pairs, self._spare = radix_sort.sort(
            self._job, self._plan, *arrays, count, keys, unit=unit, program=program
        )

    def apply(self, *, most: int = MAX_ITEMS) -> None:
        """`most` limits the work-items, for where they seldom have anything to do."""
        job, plan, shape = self._job, self._plan, self._shape
        (updates, _, dst), each = operands(plan), ceildiv(shape.count, _PAIRS_EACH)
        runs = (updates, dst, *self.pairs, *self._long, shape.places)
        if shape.width == 1:
            plan.launch(_RUNS, "apply_point_runs", min(each, most), *runs, self._limit)
        else:
            packs = shape.packs()
            plan.vector = packs.vector
            items = each * packs.per_block
            plan.launch(_RUNS, "apply_block_runs", items, *runs, self._limit, packs)
        strip_bits = min(_STRIP_BITS, (shape.width - 1).bit_length())
        strips = ceildiv(shape.width, 1 << strip_bits)
        items = min(self._most_long, shape.slots) * strips * GROUP
        items = min(items, most, _WAVES * resident(job, items))
        blocks = (shape.block, shape.width, strip_bits, Divisor(strips))
        plan.launch(_RUNS, "apply_long_runs", items, *runs, *blocks, group=GROUP)


def _plan(job: ScatterJob, plan: Plan) -> None:
    if (shape := ScatterGeometry(job)).count:
        sorting = Sorting(job, plan, shape)
        sorting.make()
        sorting.sort(shape.slots)
        sorting.apply()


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
    programs=(_PAIRS, _SORT, _SHORT_SORT, _RUNS),
    rules=(*radix_sort.RULES, FEW_INDICES),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
