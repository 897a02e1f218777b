"""Scatter's variants: when each can run, what it costs and what it launches."""

from acl_py.dtypes import FLOATS
from acl_py.kernels import radix_sort
from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import GROUP, element
from acl_py.kernels.plan import Plan, resident, tasks
from acl_py.kernels.scatter.geometry import Geometry, ScatterJob, operands, program, reduction_of
from acl_py.kernels.scatter.rules import dst, indices, k, reduction
from acl_py.kernels.variant import Variant, job
from acl_py.validate import Attribute, Rule, device, function, product

_GENERAL = program("general.cl", wide=True)
_OWNER = program("owner.cl", wide=True)
_POINTS = program("points.cl", wide=True)
_ATOMIC = program("atomic.cl")
_WINNER = program(
    "winner.cl", lambda job: element(job.config.dst.dtype, bits_only=True) | {"REDUCTION": "UPDATE"}
)
_PAIRS = program("pairs.cl", lambda job: {})
_RUNS = program("runs.cl")

_BATCH = 4  # elements that a work-item of atomic.cl takes at a time
_TABLE_BYTES = 32 * 1024  # the largest dst that a work-group keeps a copy of
_STRIP_BYTES = 4096  # the narrowest part of a row that is worth a core of its own
_LONG_POINT_RUN, _LONG_BLOCK_RUN = 256, 32  # updates of one slot that are worth a work-group

# For cost estimates. A scattered access moves a whole line, whatever it asked for.
_LINE_BYTES = 64
_GPU_LATENCY = 1e-6
_CONTENDED_ATOMIC_SECONDS = 2e-9
_CPU_INDEX_SECONDS = 1.5e-9


def _ignores_order(job: ScatterJob) -> bool:
    """Whether partial results may be combined, with the very same bits."""
    reduction = reduction_of(job.config)
    return reduction in ("min", "max") or (
        reduction != "update" and job.config.dst.dtype.kind != "f"
    )


def _scattered_bytes(shape: Geometry, blocks: int) -> int:
    return blocks * max(shape.width * shape.itemsize, _LINE_BYTES)


def _plan_general(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, shape.width)
    plan.launch(_GENERAL, "general", shape.width if shape.count else 0, *arguments)


def _cost_general(job: ScatterJob) -> float:
    if not job.gpu:
        return float("inf")  # the CPU variants are never slower, and save compiling this
    shape = Geometry(job)
    return job.seconds(nbytes=6 * shape.elements * shape.itemsize) + shape.count * _GPU_LATENCY


def _plan_owner(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    rows, (length, (dst_step, updates_step)) = shape.block.rows()
    cores = tasks(job, shape.elements)
    strips = max(1, min(cores, length * shape.itemsize // _STRIP_BYTES))
    targets = (shape.batch, shape.count, shape.to_dst, shape.dst_start)
    arguments = (
        *operands(plan),
        *targets,
        rows,
        rows.count,
        length,
        dst_step,
        updates_step,
        strips,
    )
    plan.launch(_OWNER, "own", cores // strips * strips, *arguments, group=1)


def _cost_owner(job: ScatterJob) -> float:
    shape = Geometry(job)
    applying = job.seconds(nbytes=_scattered_bytes(shape, shape.count)) / 2
    return 2 * shape.count * _CPU_INDEX_SECONDS + applying


def _tables(job: ScatterJob, shape: Geometry) -> int:
    """How many tasks share the indices. Each must have far more to do than its table costs."""
    worthwhile = min(tasks(job, shape.count), shape.count // (4 * shape.slots))
    return max(1, worthwhile) if _ignores_order(job) else 1


def _plan_points(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    updates, indices, dst = operands(plan)
    tables, scan = _tables(job, shape), (shape.batch, shape.count)
    if tables == 1:
        arguments = (updates, indices, dst, *scan, shape.to_dst, shape.dst_start, 0)
        plan.launch(_POINTS, "points", min(shape.count, 1), *arguments, group=1)
        return
    size = -(-shape.slots // _LINE_BYTES) * _LINE_BYTES + _LINE_BYTES  # no two share a cache line
    room = plan.scratch(tables * size * shape.itemsize)
    plan.launch(
        _POINTS, "points", tables, updates, indices, room, *scan, shape.to_slot, 0, size, group=1
    )
    merging = (room, tables, size, dst, shape.places, shape.slots)
    plan.launch(_POINTS, "merge_tables", tasks(job, tables * shape.slots), *merging, group=1)


def _cost_points(job: ScatterJob) -> float:
    shape = Geometry(job)
    misses = shape.slots * shape.itemsize > 2**24  # beyond a typical last-level cache
    return shape.count * _CPU_INDEX_SECONDS * (4 if misses else 1) / _tables(job, shape)


def _plan_atomic(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    targets = (shape.batch, shape.to_dst, shape.dst_start)
    arguments = (*operands(plan), *targets, shape.block, Divisor(shape.width), shape.elements)
    plan.launch(_ATOMIC, "direct", resident(job, -(-shape.elements // _BATCH)), *arguments)


def _cost_atomic(job: ScatterJob) -> float:
    if not _ignores_order(job) and not job.device.ptx:
        return float("inf")  # a compare-and-swap loop collapses when many indices are equal
    shape = Geometry(job)
    nbytes = shape.elements * shape.itemsize + 3 * _scattered_bytes(shape, shape.count)
    return job.seconds(nbytes=nbytes) + shape.count / shape.slots * _CONTENDED_ATOMIC_SECONDS


def _private_groups(job: ScatterJob, shape: Geometry) -> int:
    """Enough to fill the device, while each has several times its table's size to do."""
    each = max(4 * job.config.dst.size, _BATCH * job.group)
    return -(-resident(job, -(-shape.elements // each) * job.group) // job.group)


def _plan_private(job: ScatterJob, plan: Plan) -> None:
    shape, size = Geometry(job), job.config.dst.size
    blocks = (shape.block, Divisor(shape.width), shape.elements, shape.places)
    table = (plan.local(size * shape.itemsize), size)
    arguments = (*operands(plan), shape.batch, shape.to_slot, *blocks, *table)
    plan.launch(_ATOMIC, "privately", _private_groups(job, shape) * job.group, *arguments)


def _cost_private(job: ScatterJob) -> float:
    shape = Geometry(job)
    rounds = shape.elements / (max(1, _private_groups(job, shape)) * job.group * _BATCH)
    return job.seconds(nbytes=2 * shape.elements * shape.itemsize) + rounds * _GPU_LATENCY


def _plan_winner(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    packs = shape.packs()
    plan.vector = packs.vector
    if shape.count:
        updates, indices, dst = operands(plan)
        winners, items = plan.scratch(4 * shape.slots, zeroed=True), shape.slots * packs.per_block
        plan.launch(
            _WINNER, "elect", shape.count, indices, shape.batch, shape.count, shape.to_slot, winners
        )
        plan.launch(
            _WINNER,
            "copy_winners",
            items,
            updates,
            dst,
            winners,
            shape.batch,
            shape.places,
            packs,
            items,
        )


def _cost_winner(job: ScatterJob) -> float:
    shape = Geometry(job)
    if shape.slots > max(16 * shape.count, 2**16):
        return float("inf")  # a few updates must not pay for all of a huge dst
    electing = 8 * shape.slots * shape.packs().per_block + _LINE_BYTES * shape.count
    copying = 2 * _scattered_bytes(shape, min(shape.count, shape.slots))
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
    plan.launch(_PAIRS, "make_pairs", shape.count, *making)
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
    applying = shape.elements * shape.itemsize + 2 * _scattered_bytes(
        shape, min(shape.count, shape.slots)
    )
    return job.seconds(nbytes=sorting + applying, launches=3 + 3 * passes)


_WORDS = ("int32", "uint32", "float32")
_DOUBLE_WORDS = ("int64", "uint64", "float64")
_float_sum = dst.dtype.isin(FLOATS) & reduction.isin(("add", "sub"))

_ATOMIC_RULES = (
    Rule(
        "scatter.variant.atomic-dtype",
        dst.dtype.isin(_WORDS) | (dst.dtype.isin(_DOUBLE_WORDS) & device.atomics64),
        why="it needs atomics as wide as the dtype",
    ),
    Rule(
        "scatter.variant.atomic-reduction",
        reduction.isin(("add", "sub", "min", "max")),
        why="it needs a reduction that has an atomic",
    ),
)


@function
def _dense_bytes(job: ScatterJob) -> int:
    return job.config.dst.size * job.config.dst.dtype.itemsize


VARIANTS = (
    Variant(
        name="private",
        summary="Each work-group reduces into its own copy of a small dst in local memory.",
        programs=(_ATOMIC,),
        rules=(
            *_ATOMIC_RULES,
            Rule(
                "scatter.variant.no-float-sum",
                ~_float_sum,
                why="partial float sums round differently",
            ),
            Rule(
                "scatter.variant.small-dst",
                (_dense_bytes(job) <= _TABLE_BYTES) & (_dense_bytes(job) < device.local_memory),
                why="dst must fit in local memory",
            ),
        ),
        plan=_plan_private,
        cost=_cost_private,
        suits="gpu",
    ),
    Variant(
        name="atomic",
        summary="Each update goes straight to dst with an atomic.",
        programs=(_ATOMIC,),
        rules=(
            *_ATOMIC_RULES,
            Rule(
                "scatter.variant.any-order",
                _float_sum.implies(~Attribute("ordered")),
                why="a float sum by atomics needs ordered=False",
            ),
        ),
        plan=_plan_atomic,
        cost=_cost_atomic,
        suits="gpu",
    ),
    Variant(
        name="winner",
        summary="An atomic maximum finds each slot's last index, and only that block is copied.",
        programs=(_WINNER,),
        rules=(
            Rule("scatter.variant.update", reduction == "update", why="it only overwrites"),
            Rule(
                "scatter.variant.index-count",
                product(indices.shape[:-1]) < 2**32,
                why="it numbers the indices in 32 bits",
            ),
        ),
        plan=_plan_winner,
        cost=_cost_winner,
        suits="gpu",
    ),
    Variant(
        name="sort",
        summary="A stable radix sort groups the indices by slot; each group is applied in order.",
        programs=(_PAIRS, radix_sort.RADIX_SORT, _RUNS),
        rules=radix_sort.RULES,
        plan=_plan_sort,
        cost=_cost_sort,
        suits="gpu",
    ),
    Variant(
        name="points",
        summary="One tight loop over the indices, split among cores where order does not matter.",
        programs=(_POINTS,),
        rules=(
            Rule(
                "scatter.variant.points",
                product(dst.shape[k:]) == 1,
                why="each index must pick a single element",
            ),
        ),
        plan=_plan_points,
        cost=_cost_points,
        suits="cpu",
    ),
    Variant(
        name="owner",
        summary="Each core owns part of dst, scans the indices and applies its own in order.",
        programs=(_OWNER,),
        plan=_plan_owner,
        cost=_cost_owner,
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="Each work-item takes one element of the block through all the indices.",
        programs=(_GENERAL,),
        plan=_plan_general,
        cost=_cost_general,
    ),
)
