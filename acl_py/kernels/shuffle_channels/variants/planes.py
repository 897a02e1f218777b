"""A shuffle on a CPU, in nested loops over its two innermost axes."""

import enum
from pathlib import Path
from typing import Any

from acl_py.kernels.common.addressing import Axis, Walk
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan, tasks
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.shuffle_channels.geometry import copy_seconds, operands, src_bits, walk_of

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), src_bits, wide=True)

_PLANES_PER_TASK = 8  # with fewer, whole planes would not share out evenly
_SHORT_STACK = 16


class _Pattern(enum.IntEnum):
    STRIDED, ROWS, INTERLEAVE, DEINTERLEAVE = range(4)

    @classmethod
    def of(cls, down: Axis, across: Axis) -> "_Pattern":
        if across.strides == (1, 1):
            return cls.ROWS
        if across.size in (2, 4) and across.strides[0] == 1 and down.strides == (across.size, 1):
            return cls.INTERLEAVE
        if down.size in (2, 4) and down.strides[1] == 1 and across.strides == (1, down.size):
            return cls.DEINTERLEAVE
        return cls.STRIDED


def _plan(job: Job[Any], plan: Plan) -> None:
    above, across = walk_of(job).rows()
    planes, down = above.rows()
    cores = tasks(job, job.config.dst.size)
    cut = planes.count < _PLANES_PER_TASK * cores and max(down.size, across.size) >= 8 * cores
    # A few groups would make short stacks, so the axis outside them may take their place.
    *outer, last = planes.axes
    if outer and last.size < min(_SHORT_STACK, outer[-1].size):
        outer[-1], last = last, outer[-1]
    stacks, deep = Walk(planes.starts, (*outer, last)).rows()
    axes = (deep, down, across)
    arguments = (*operands(plan), stacks, planes.count, *axes, _Pattern.of(down, across), cut)
    plan.run_tasks(_PROGRAM, "planes", cores, *arguments)


PLANES = Variant(
    name="planes",
    summary="Each core moves planes in nested loops, with vectors for rows and small groups.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=lambda job: copy_seconds(job, 1),
    suits="cpu",
)
