"""Zeroing dst, for operators with `zero_init`."""

from pathlib import Path
from typing import Any

from acl_py.kernels.addressing import Divisor, Walk
from acl_py.kernels.job import Job, Program, element
from acl_py.kernels.plan import Plan
from acl_py.kernels.variant import Prelude

_CLEAR = Program(
    Path(__file__).with_name("clear.cl"), lambda job: element(job.config.dst.dtype, bits_only=True)
)


def _plan(job: Job[Any], plan: Plan) -> None:
    walk = Walk.over(job.config.dst.region, any_order=True)
    rows, (length, (stride,)) = walk.rows()
    arguments = (plan.operand("dst"), rows, Divisor(length), stride, walk.count)
    plan.spread(_CLEAR, "clear", walk.count, *arguments)


ZERO_INIT = Prelude(lambda config: config.zero_init, (_CLEAR,), _plan)
