"""Resize for GPUs, where an image grows."""

import math
from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.core.plan import Plan, Value, resident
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

_BAND = 16
_BANDS = program(Path(__file__).with_suffix(".cl"), BAND=_BAND)


def _walk(each: Pass) -> Walk:
    others, columns, rows = each.others(), each.along(each.columns), each.along(each.rows)
    axes = (
        *(Axis(size, (*strides, 0, 0)) for size, strides in others.axes if size > 1),
        Axis(ceildiv(rows.size, _BAND), (_BAND * rows.strides[0], 0, 0, _BAND)),
        Axis(ceildiv(columns.size, 4), (4 * columns.strides[0], 0, 4, 0)),
    )
    return Walk((*others.starts, 0, 0), axes)


def _launch(job: ResizeJob, plan: Plan, each: Pass, *arguments: Value) -> None:
    walk, columns = _walk(each), each.columns
    in_quads = len(columns.inside) > 1 and each.dst.in_runs(columns.axis, 4)  # 1 if it is no axis
    in_quads &= job.aligned("dst", to=4 * job.config.dst.dtype.itemsize)
    plan.launch(_BANDS, "bands", walk.count, *arguments, walk, walk.count, in_quads)


@function
def _is_one_narrow_pass(job: ResizeJob) -> bool:
    steps, taps = passes(job), 1 if job.config.mode == "nearest" else 2
    return len(steps) < 2 and all(each.columns.taps == each.rows.taps == taps for each in steps)


def _cost(job: ResizeJob) -> float:
    """It needs rows of src that come again, coalesced columns, and work for every compute unit."""
    suits = all(
        each.along(each.rows).size > each.rows.size
        and each.along(each.columns).strides[0] == 1
        and _walk(each).count >= resident(job, math.prod(each.dst.shape)) // 4
        for each in passes(job)
    )
    return seconds(job, 1.5) if suits else math.inf


BANDS = Variant(
    name="bands",
    summary="A work-item goes down a few columns, and keeps the rows of src that it has resampled.",
    programs=(PREPARE, _BANDS),
    plan=lambda job, plan: plan_passes(job, plan, _launch),
    rules=(
        Rule(
            "resize.taps",
            _is_one_narrow_pass(job),
            why="it needs nearest, or linear with two taps along each of two axes",
            basis="limit",
        ),
    ),
    cost=_cost,
    suits="gpu",
)
