"""Pooling of several windows at once, which share the work of finding their taps."""

from pathlib import Path

from acl_py.integers import ceildiv, round_up
from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.common.strided import is_packed, launch_shared, width
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.pooling.geometry import PooledPlanes, PoolingJob, program
from acl_py.validate import Rule, function

_VECTORS = program(Path(__file__).with_suffix(".cl"), vectors=True)
_STEPS = 256  # vectors in the segment of a row that one core takes
_GATHERED = 4  # how many times faster lanes that are loaded one by one are than single elements


def _is_packed(job: PoolingJob, planes: PooledPlanes) -> bool:
    others = (Axis(size, strides[:2]) for size, strides in (planes.batch, *planes.spatial))
    return is_packed(job, planes.channels, Walk(planes.starts[:2], tuple(others)))


@function
def _channels_fill_a_vector(job: PoolingJob) -> bool:
    return PooledPlanes(job).channels.size >= width(job)


def _plan_channels(job: PoolingJob, plan: Plan) -> None:
    planes = PooledPlanes(job)
    count, runs = planes.runs(width(job))
    kernel = "packed_channels" if _is_packed(job, planes) else "channels"
    launch_shared(job, plan, _VECTORS, kernel, count, *planes.arguments(plan), runs)
    plan.vector = width(job) if planes.channels_last else 1


def _cost_of_channels(job: PoolingJob) -> float:
    planes = PooledPlanes(job)
    return planes.seconds(job, width(job) if _is_packed(job, planes) else _GATHERED)


CHANNELS = Variant(
    name="channels",
    summary="A vector holds several channels of one place.",
    programs=(_VECTORS,),
    plan=_plan_channels,
    rules=(
        Rule(
            "pooling.channels",
            _channels_fill_a_vector(job),
            why="it needs enough channels to fill a vector",
            basis="limit",
        ),
    ),
    cost=_cost_of_channels,
)


def _interior(planes: PooledPlanes) -> range:
    """The places along a row whose windows hold no padding."""
    size, _, stride, _, before, _ = slide = planes.slides[-1]
    end = min(planes.spatial[-1].size, (before + size - slide.span) // stride + 1)
    return range(ceildiv(before, stride), end)


@function
def _rows_fill_a_vector(job: PoolingJob) -> bool:
    return len(_interior(PooledPlanes(job))) >= width(job)


def _plan_rows(job: PoolingJob, plan: Plan) -> None:
    planes, lanes = PooledPlanes(job), width(job)
    interior, places = _interior(planes), planes.spatial[-1].size
    steps = places - len(interior) + ceildiv(len(interior), lanes)
    segments = ceildiv(steps, _STEPS)
    count = planes.runs(1)[0] // places * segments
    sizes = count, interior.start, len(interior), steps, _STEPS
    launch_shared(job, plan, _VECTORS, "rows", count, *planes.arguments(plan), *sizes)


def _cost_of_rows(job: PoolingJob) -> float:
    planes, lanes = PooledPlanes(job), width(job)
    interior, row = len(_interior(planes)), planes.spatial[-1]
    is_near = row.strides[0] == 1 and row.strides[1] * planes.slides[-1].stride in (1, 2)
    used = row.size / (round_up(interior, lanes) + lanes * (row.size - interior))
    return planes.seconds(job, used * (lanes if is_near else _GATHERED / 2))


ROWS = Variant(
    name="rows",
    summary="A vector holds neighbouring places of one row.",
    programs=(_VECTORS,),
    plan=_plan_rows,
    rules=(
        Rule(
            "pooling.rows",
            _rows_fill_a_vector(job),
            why="a row needs enough places clear of the padding to fill a vector",
            basis="limit",
        ),
    ),
    cost=_cost_of_rows,
    suits="cpu",
)
