"""Pad's variants, and the axes that they walk."""

import math
import typing
from pathlib import Path
from typing import NamedTuple

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.plan import Plan, Value, tasks
from acl_py.kernels.core.structs import Fields
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.pad.config import Mode, PadConfig
from acl_py.tensor_info import MAX_RANK

_PROGRAM = Program(
    Path(__file__).with_suffix(".cl"), lambda job: element(job.config.src.dtype, bits_only=True)
)


class _PaddedAxis(NamedTuple):
    """The struct of variants.cl, where the fields are described."""

    size: int = 1
    before: int = 0
    length: int = 1
    unit: int = 1
    dst_stride: int = 0
    src_stride: int = 0

    def joined(self, outer: "_PaddedAxis") -> "_PaddedAxis | None":
        """One axis for both, if this one is not padded and is contiguous with `outer`."""
        size, strides = self.size, (self.dst_stride, self.src_stride)
        if self.length != size or outer[-2:] != tuple(size * stride for stride in strides):
            return None
        return _PaddedAxis(
            size * outer.size, size * outer.before, size * outer.length, size, *strides
        )

    def words(self, wide: bool) -> list[int]:
        return [*Divisor(self.size).words(wide), *self[1:]]


def _axes(config: PadConfig) -> tuple[int, list[_PaddedAxis]]:
    """Where src begins once it is cropped, and the axes from dst's innermost outwards."""
    src, dst, axes = config.src.region, config.dst.region, list[_PaddedAxis]()
    start = src.start
    for at in sorted(range(len(dst.shape)), key=lambda at: abs(dst.strides[at])):
        size, cropped = dst.shape[at], max(-config.before[at], 0)
        before = min(max(config.before[at], 0), size)
        length = max(0, min(src.shape[at] - cropped, size - before))
        start += cropped * src.strides[at]
        axis = _PaddedAxis(size, before, length, 1, dst.strides[at], src.strides[at])
        if (size, length) != (1, 1):
            axes[-1:] = [both] if axes and (both := axes[-1].joined(axis)) else [*axes[-1:], axis]
    return start, axes or [_PaddedAxis()]


def _arguments(config: PadConfig, plan: Plan) -> tuple[Value, ...]:
    """What PADDING stands for."""
    (start, axes), has_value = _axes(config), config.value is not None
    value_at = config.value.region.start if config.value else 0
    mode, unused = typing.get_args(Mode).index(config.mode), [axes[0]] * (MAX_RANK - len(axes))
    starts = config.dst.region.start, start, value_at
    buffers = map(plan.operand, ("dst", "src", "value" if has_value else "src"))
    return *buffers, Fields(mode, has_value, *starts, len(axes) - 1, *axes, *unused)


def _plan_rows(job: Job[PadConfig], plan: Plan) -> None:
    count = job.config.dst.size
    plan.run_tasks(_PROGRAM, "rows", tasks(job, count), *_arguments(job.config, plan), count)


def _plan_general(job: Job[PadConfig], plan: Plan) -> None:
    dst, (_, (row, *outer)) = job.config.dst, _axes(job.config)
    plan.vector = lanes = 16 // dst.dtype.itemsize
    is_aligned = math.gcd(dst.region.start, *(axis.dst_stride for axis in outer)) % lanes == 0
    slack = lanes - 1 if row.dst_stride == 1 and row.size >= 2 * lanes and not is_aligned else 0
    across = ceildiv(row.size + slack, lanes)
    count = across * (dst.size // row.size)
    arguments = (*_arguments(job.config, plan), Divisor(across), slack, count)
    plan.launch(_PROGRAM, "general", count, *arguments)


VARIANTS = (
    Variant(
        name="rows",
        summary="Each core copies rows with a plain loop, and fills in their ends.",
        programs=(_PROGRAM,),
        plan=_plan_rows,
        cost=lambda job: job.seconds(
            nbytes=2 * job.config.dst.size * job.config.dst.dtype.itemsize
        ),
        suits="cpu",
    ),
    Variant(
        name="general",
        summary="A work-item writes 16 bytes of a row.",
        programs=(_PROGRAM,),
        plan=_plan_general,
    ),
)
