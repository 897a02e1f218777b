"""Resize with a work-item for each element of dst, or for each vector of them."""

import functools
from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.common.strided import is_packed, launch_shared, width
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.variant import Variant, job
from acl_py.kernels.resize.passes import (
    PREPARE,
    Pass,
    ResizeJob,
    passes,
    plan_passes,
    program,
    seconds,
)
from acl_py.validate import Rule, function

_SOURCE = Path(__file__).with_suffix(".cl")


def _lanes(job: ResizeJob) -> int:
    """Enough to repay reading a place's taps."""
    return max(8, width(job))


_GENERAL, _VECTORS = program(_SOURCE), program(_SOURCE, _lanes)


def _launch(program: Program, job: ResizeJob, plan: Plan, each: Pass, *arguments: Value) -> None:
    others, lanes = each.others(), _lanes(job) if program is _VECTORS else 1
    columns, rows = each.along(each.columns), each.along(each.rows)
    *outer, across = others.axes
    packed = lanes > 1 and across.size >= lanes and not (job.gpu and across.size % lanes)
    packed = packed and is_packed(job, across, Walk(others.starts, (*outer, columns, rows)))
    if not packed:  # along an outer axis, so that neighbouring work-items stay neighbours
        outer = list(others.axes)
        across = outer.pop(next(at for at, axis in enumerate(outer) if axis.size >= lanes))
    runs = Axis(ceildiv(across.size, lanes), (*(step * lanes for step in across.strides), 0, 0, 1))
    axes = [
        runs,
        *(Axis(size, (*strides, 0, 0, 0)) for size, strides in outer),
        Axis(columns.size, (columns.strides[0], 0, 1, 0, 0)),
        Axis(rows.size, (rows.strides[0], 0, 0, 1, 0)),
    ]
    moving = sorted((a for a in axes if a.size > 1), key=lambda axis: -abs(axis.strides[0]))
    walk = Walk((*others.starts, 0, 0, 0), tuple(moving or [runs]))
    kernel = "packed_elements" if packed else "elements"
    launch_shared(job, plan, program, kernel, walk.count, *arguments, walk, walk.count, across)


def _plan(program: Program, job: ResizeJob, plan: Plan) -> None:
    plan_passes(job, plan, functools.partial(_launch, program))


@function
def _another_axis_fills_a_vector(job: ResizeJob) -> bool:
    return all(max(each.others().axes).size >= _lanes(job) for each in passes(job))


VECTORS = Variant(
    name="vectors",
    summary="A work-item applies one place's taps to several planes or channels.",
    programs=(PREPARE, _VECTORS),
    plan=functools.partial(_plan, _VECTORS),
    rules=(
        Rule(
            "resize.planes",
            _another_axis_fills_a_vector(job),
            why="it needs an axis beside the resized ones that is long enough to fill a vector",
            basis="limit",
        ),
    ),
    cost=lambda job: seconds(job, 2),
    suits="gpu",
)

GENERAL = Variant(
    name="general",
    summary="Each element of dst goes through its taps alone.",
    programs=(PREPARE, _GENERAL),
    plan=functools.partial(_plan, _GENERAL),
)
