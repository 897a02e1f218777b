"""Resize for CPUs, a row at a time."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Axis
from acl_py.kernels.common.strided import launch_shared
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.resize.passes import PREPARE, Pass, ResizeJob, plan_passes, program, seconds

_LINE, _BAND = 1024, 64  # a tile's elements in one row, and its rows
_ROWS = program(Path(__file__).with_suffix(".cl"), LINE=_LINE, BAND=_BAND)


def _launch(job: ResizeJob, plan: Plan, each: Pass, *arguments: Value) -> None:
    others, columns, rows = each.others(), each.along(each.columns), each.along(each.rows)
    planes, depth = others.rows()
    if columns.size > 1 and abs(depth.strides[0]) > abs(columns.strides[0]):
        planes, depth = others, Axis(1, (0, 0))
    deep = min(depth.size, _LINE)
    wide = _LINE // deep
    counts = ceildiv(depth.size, deep), ceildiv(columns.size, wide), ceildiv(rows.size, _BAND)
    count = planes.count * counts[0] * counts[1] * counts[2]
    tiles = Fields(planes, depth, deep, wide, *counts, count)
    launch_shared(job, plan, _ROWS, "rows", count, *arguments, tiles)


ROWS = Variant(
    name="rows",
    summary="Rows of src are resampled once each, and kept for all the rows of dst that use them.",
    programs=(PREPARE, _ROWS),
    plan=lambda job, plan: plan_passes(job, plan, _launch),
    cost=lambda job: seconds(job, 1),
    suits="cpu",
)
