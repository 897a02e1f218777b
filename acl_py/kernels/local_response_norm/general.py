"""The one variant of LocalResponseNorm."""

from pathlib import Path

import numpy as np

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Walk
from acl_py.kernels.common.row_wise.geometry import computed_in
from acl_py.kernels.core.job import Job, Program, element
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.local_response_norm.config import LocalResponseNormConfig
from acl_py.strides import Region


def _strip(job: Job[LocalResponseNormConfig]) -> int:
    return 1 if job.gpu else 64


_GENERAL = Program(
    Path(__file__).with_suffix(".cl"),
    lambda job: {**element(job.config.src.dtype), "STRIP": _strip(job)},
)


def _plan(job: Job[LocalResponseNormConfig], plan: Plan) -> None:
    config, src = job.config, job.config.src.region
    channel = Region(0, src.shape, tuple(int(axis == 1) for axis in range(config.src.rank)))
    walk = Walk.over(config.dst.region, src, channel, any_order=True)
    before = (config.size - (config.longer_side == "after")) // 2
    window = src.shape[1], src.strides[1], before, config.size - 1 - before
    with np.errstate(over="ignore"):
        given = [config.alpha / config.size, config.beta, config.k]
        numbers = np.array(given, computed_in(config.src.dtype))
    buffers = plan.operand("dst"), plan.operand("src")
    strips, group = ceildiv(walk.count, _strip(job)), None if job.gpu else 1
    plan.launch(
        _GENERAL, "general", strips, *buffers, walk, walk.count, *window, *numbers, group=group
    )


GENERAL = Variant(
    name="general",
    summary="A work-item adds up the window of an element, or on a CPU those of several.",
    programs=(_GENERAL,),
    plan=_plan,
)
