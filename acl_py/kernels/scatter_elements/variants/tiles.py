"""ScatterElements on a GPU, with lines of dst in local memory."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import GROUP, Program
from acl_py.kernels.core.plan import Plan, resident
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, job
from acl_py.kernels.scatter.geometry import (
    GPU_LATENCY,
    LINE_BYTES,
    NO_MEAN,
    operands,
    reduce_macros,
)
from acl_py.kernels.scatter_elements.geometry import ElementsJob, Lines
from acl_py.validate import Rule, function

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), reduce_macros)

_AT_ONCE = 4 * GROUP  # as in tiles.cl
_LOCAL_BYTES = 48 * 1024
_MOST_UPDATES = 2**21  # of one tile, so that its claims fit in 32 bits
_SIDE_BY_SIDE = 32  # lines that cut across memory, so that a tile reads whole cache lines


def _per_tile(job: ElementsJob, lines: Lines) -> int:
    """How many lines a work-group takes, or 0 if even one is too large."""
    fixed = _AT_ONCE * (2 + lines.itemsize) + 64
    room = min(job.device.local_memory, _LOCAL_BYTES) - fixed
    length = max(lines.length, 1)
    wanted = max(_AT_ONCE // length, _SIDE_BY_SIDE if lines.across else 1)
    fitting = room // ((4 + lines.itemsize) * lines.size)
    return max(0, min(wanted, fitting, _MOST_UPDATES // length, max(lines.count, 1)))


def _plan(job: ElementsJob, plan: Plan) -> None:
    lines = Lines(job)
    if not job.config.updates.size:
        return
    per_tile = _per_tile(job, lines)
    slots = per_tile * lines.size
    plan.launch(
        _PROGRAM,
        "apply_tiles",
        ceildiv(lines.count, per_tile) * GROUP,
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


def _cost(job: ElementsJob) -> float:
    lines, updates = Lines(job), job.config.updates.size
    if not updates:
        return float("inf")
    per_tile = _per_tile(job, lines)
    tiles = ceildiv(lines.count, per_tile)
    batches = (
        tiles * ceildiv(per_tile * lines.length, _AT_ONCE) / resident(job, tiles * GROUP) * GROUP
    )
    contended = lines.length > 2 * lines.size and job.config.reduction != "update"
    waste = max(1, LINE_BYTES / 2 / (per_tile * lines.itemsize)) if lines.across else 1
    nbytes = waste * (
        updates * (4 + lines.itemsize) + 2 * lines.count * lines.size * lines.itemsize
    )
    return job.seconds(nbytes=nbytes) + batches * GPU_LATENCY * (30 if contended else 3)


@function
def _a_line_fits(job: ElementsJob) -> bool:
    return _per_tile(job, Lines(job)) > 0


TILES = Variant(
    name="tiles",
    summary="A work-group holds lines of dst in local memory; colliding updates take turns.",
    programs=(_PROGRAM,),
    rules=(
        NO_MEAN,
        FULL_GROUPS,
        Rule(
            "scatter_elements.variant.short-lines",
            _a_line_fits(job),
            why="a line of dst must fit in local memory, and have at most 2**21 updates",
        ),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
