"""The variants that use how an update stays on its own line along the axis."""

from pathlib import Path

from acl_py.kernels.addressing import Divisor, Walk
from acl_py.kernels.axes import without_axis
from acl_py.kernels.indices import Indexing
from acl_py.kernels.job import GROUP, Program
from acl_py.kernels.plan import Plan, Value, resident, tasks
from acl_py.kernels.scatter.geometry import (
    GPU_LATENCY,
    LINE_BYTES,
    NO_MEAN,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter_elements.lowering import ElementsJob
from acl_py.kernels.variant import FULL_GROUPS, Variant, job
from acl_py.validate import Rule, function

_LINES = Program(Path(__file__).with_name("lines.cl"), reduce_macros)
_TILES = Program(Path(__file__).with_name("tiles.cl"), reduce_macros)

_FEW = 32  # updates of one line, each with a bit in lines.cl
_AT_ONCE = 4 * GROUP  # as in tiles.cl
_LOCAL_BYTES = 48 * 1024
_MOST_UPDATES = 2**21  # of one tile, so that its claims fit in 32 bits
_SIDE_BY_SIDE = 32  # lines that cut across memory, so that a tile reads whole cache lines

# For cost estimates.
_COMPARISON_BYTES = 2  # what a GPU moves in the time that it takes to compare two indices
_CPU_UPDATE_SECONDS = 1.5e-9
_CPU_CACHED_LINES = 2**12


class _Lines:
    """A job as `count` lines, each with `length` updates for `size` elements of dst.

    Attributes:
        walk: Visits the start of each line: offsets into updates, indices and dst.
        steps: Along a line, in updates and indices.
        across: Whether neighbouring lines lie closer in memory than neighbours in a line.
    """

    def __init__(self, job: ElementsJob) -> None:
        self._job, config = job, job.config
        axis = config.axis % config.dst.rank
        updates, indices, dst = regions = [info.region for info in config.operands.values()]
        starts = [without_axis(each, axis) for each in regions]
        walk = Walk.over(*starts)  # as far as updates reaches
        in_dst_order = sorted(walk.axes, key=lambda each: -abs(each.strides[-1]))
        self.walk = Walk(walk.starts, tuple(in_dst_order))
        self.count, self.length, self.size = self.walk.count, updates.shape[axis], dst.shape[axis]
        self.steps, self.dst_step = (
            (updates.strides[axis], indices.strides[axis]),
            dst.strides[axis],
        )
        self.across = self.count > 1 and abs(self.walk.axes[-1].strides[-1]) < abs(self.dst_step)
        self.itemsize = config.dst.dtype.itemsize

    def per_tile(self) -> int:
        """How many lines a work-group takes, or 0 if even one is too large."""
        fixed = _AT_ONCE * (2 + self.itemsize) + 64
        room = min(self._job.device.local_memory, _LOCAL_BYTES) - fixed
        length = max(self.length, 1)
        wanted = max(_AT_ONCE // length, _SIDE_BY_SIDE if self.across else 1)
        fitting = room // ((4 + self.itemsize) * self.size)
        return max(0, min(wanted, fitting, _MOST_UPDATES // length, max(self.count, 1)))


def _line_arguments(job: ElementsJob, plan: Plan, lines: _Lines) -> tuple[Value, ...]:
    how = Indexing(job.config, (lines.size,), (lines.dst_step,))
    return *operands(plan), lines.walk, lines.count, how, *lines.steps


def _plan_few(job: ElementsJob, plan: Plan) -> None:
    if updates := job.config.updates.size:
        lines = _Lines(job)
        order = (Divisor(lines.length), Divisor(lines.count), lines.across)
        plan.launch(_LINES, "apply_few", updates, *_line_arguments(job, plan, lines), *order)


def _cost_few(job: ElementsJob) -> float:
    lines = _Lines(job)
    touched = min(lines.length * LINE_BYTES / 2, lines.size * lines.itemsize)
    each = lines.length * (4 + lines.itemsize + lines.length * _COMPARISON_BYTES)
    return job.seconds(nbytes=lines.count * (each + touched))


def _plan_lines(job: ElementsJob, plan: Plan) -> None:
    lines, cores = _Lines(job), tasks(job, job.config.updates.size)
    arguments = _line_arguments(job, plan, lines)
    plan.launch(_LINES, "apply_lines", cores, *arguments, lines.length, group=1)


def _cost_lines(job: ElementsJob) -> float:
    lines, updates = _Lines(job), job.config.updates.size
    if not updates:
        return 0
    # A long line that cuts across memory uses one element of each cache line that it loads.
    waste = 8 if lines.across and lines.length > _CPU_CACHED_LINES else 1
    return updates * _CPU_UPDATE_SECONDS * waste / min(lines.count, tasks(job, updates))


def _plan_tiles(job: ElementsJob, plan: Plan) -> None:
    lines = _Lines(job)
    if not job.config.updates.size:
        return
    per_tile = lines.per_tile()
    slots = per_tile * lines.size
    plan.launch(
        _TILES,
        "apply_tiles",
        -(-lines.count // per_tile) * GROUP,
        *operands(plan),
        lines.walk,
        lines.count,
        Indexing(job.config, (lines.size,), (per_tile if lines.across else 1,)),
        Divisor(lines.length),
        *lines.steps,
        Divisor(lines.size),
        lines.dst_step,
        Divisor(per_tile),
        lines.across,
        plan.local(slots * lines.itemsize),
        plan.local(slots * 4),
        group=GROUP,
    )


def _cost_tiles(job: ElementsJob) -> float:
    lines, updates = _Lines(job), job.config.updates.size
    if not updates:
        return float("inf")
    per_tile = lines.per_tile()
    tiles = -(-lines.count // per_tile)
    batches = tiles * -(-per_tile * lines.length // _AT_ONCE) / resident(job, tiles * GROUP) * GROUP
    crowded = lines.length > 2 * lines.size and job.config.reduction != "update"
    waste = max(1, LINE_BYTES / 2 / (per_tile * lines.itemsize)) if lines.across else 1
    nbytes = waste * (
        updates * (4 + lines.itemsize) + 2 * lines.count * lines.size * lines.itemsize
    )
    return job.seconds(nbytes=nbytes) + batches * GPU_LATENCY * (30 if crowded else 3)


@function
def _a_line_fits(job: ElementsJob) -> bool:
    return _Lines(job).per_tile() > 0


@function
def _updates_in_a_line(job: ElementsJob) -> int:
    return job.config.updates.sizes[job.config.axis]


FEW = Variant(
    name="few",
    summary="Each update compares its index with the rest of its line, and the first applies all.",
    programs=(_LINES,),
    rules=(
        Rule(
            "scatter_elements.variant.few-updates",
            _updates_in_a_line(job) <= _FEW,
            why="it compares every pair of a line's indices",
        ),
    ),
    plan=_plan_few,
    cost=_cost_few,
    suits="gpu",
)
TILES = Variant(
    name="tiles",
    summary="A work-group holds lines of dst in local memory; colliding updates take turns.",
    programs=(_TILES,),
    rules=(
        NO_MEAN,
        FULL_GROUPS,
        Rule(
            "scatter_elements.variant.short-lines",
            _a_line_fits(job),
            why="a line of dst must fit in local memory, and have at most 2**21 updates",
        ),
    ),
    plan=_plan_tiles,
    cost=_cost_tiles,
    suits="gpu",
)
LINES = Variant(
    name="lines",
    summary="Each core takes some lines along the axis through their indices in order.",
    programs=(_LINES,),
    rules=(NO_MEAN,),
    plan=_plan_lines,
    cost=_cost_lines,
    suits="cpu",
)
