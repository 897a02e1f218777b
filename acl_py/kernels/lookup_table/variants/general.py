"""What runs any lookup on any device."""

import math
from pathlib import Path
from typing import Any

from acl_py.integers import ceildiv
from acl_py.kernels.common.indices import Indexing
from acl_py.kernels.core.job import Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import Variant
from acl_py.kernels.lookup_table.geometry import (
    SECTOR,
    LookupGeometry,
    operands,
    src_bits,
    streamed_bytes,
)

_PROGRAM = Program(Path(__file__).with_suffix(".cl"), src_bits)

_BATCH = 4  # as in indices.cl


def _plan(job: Job[Any], plan: Plan) -> None:
    shape = LookupGeometry(job)
    count, how = shape.elements.count, Indexing(job.config, (shape.table.count,), (1,))
    arguments = (*operands(plan), shape.elements, count, how, shape.table)
    plan.launch(_PROGRAM, "general", ceildiv(count, _BATCH), *arguments)


def _cost(job: Job[Any]) -> float:
    if not job.gpu:
        return math.inf
    return job.seconds(nbytes=streamed_bytes(job) + job.config.dst.size * SECTOR / 2)


GENERAL = Variant(
    name="general",
    summary="A work-item reads four indices, and then four values, at any strides.",
    programs=(_PROGRAM,),
    plan=_plan,
    cost=_cost,
)
