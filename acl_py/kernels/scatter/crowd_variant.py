"""An unordered float32 sum on a GPU that stays fast when many indices are equal."""

import math

from acl_py.kernels.addressing import Divisor
from acl_py.kernels.job import GROUP
from acl_py.kernels.plan import Plan, resident
from acl_py.kernels.scatter.atomic_variants import (
    ANY_ORDER,
    queueing_seconds,
    send,
    sending_seconds,
)
from acl_py.kernels.scatter.geometry import Geometry, ScatterJob, operands, program, reduce_macros
from acl_py.kernels.scatter.rules import dst, reduction
from acl_py.kernels.variant import FULL_GROUPS, Variant
from acl_py.validate import Rule

_SAMPLES, _LEAST_QUORUM = 64, 4
_LONGEST = 2048  # terms in a batch
_SUMMARY_BYTES = 4 * (5 + 2 * 24)  # as in leaps.cl
_SUMMARY_GROUP = 64  # there may be few batches, and they should reach all compute units

# For cost estimates: leaping takes about so long, besides several passes over the updates.
_COMPOSING_SECONDS = 2e-4

_CROWD = program("crowd.cl", lambda job: {**reduce_macros(job), "SAMPLES": _SAMPLES})
_LEAPS = program("leaps.cl", lambda job: {**reduce_macros(job), "GROUP": GROUP, "LENGTH": _LONGEST})


def batch_length(count: int) -> int:
    """Longer batches make fewer leaps, and shorter ones are quicker to add term by term."""
    return min(_LONGEST, 1 << math.isqrt(count).bit_length() - 1)


def _leaping_seconds(job: ScatterJob, shape: Geometry) -> float:
    return _COMPOSING_SECONDS + job.seconds(nbytes=16 * shape.elements + 64 * shape.count)


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = Geometry(job)
    if not shape.count:
        return
    # A crowd is a share of the indices that would queue for longer than leaping takes.
    share = min(0.5, _leaping_seconds(job, shape) / queueing_seconds(shape, 1))
    quorum = max(_LEAST_QUORUM, round(share * _SAMPLES))
    crowd = plan.scratch(job.word), plan.scratch(shape.count)
    send(job, plan, _CROWD, shape.count, quorum, *crowd)

    length = batch_length(shape.count)
    batches = -(-shape.count // length)
    summaries = plan.scratch(_SUMMARY_BYTES * batches * shape.width)
    updates, _, dst = operands(plan)
    terms = (updates, *crowd, shape.batch, shape.count, shape.block, Divisor(shape.width))
    arguments = (*terms, batches, length, summaries)
    items = resident(job, batches * shape.width)
    plan.launch(_LEAPS, "summarise", items, *arguments, group=_SUMMARY_GROUP)
    plan.launch(_LEAPS, "compose", resident(job, shape.width * GROUP), *arguments, dst, group=GROUP)


def _cost(job: ScatterJob) -> float:
    shape = Geometry(job)
    crowded = queueing_seconds(shape, shape.slots)
    if shape.slots == 1:
        crowded = _leaping_seconds(job, shape)
    return sending_seconds(job) + job.seconds(launches=2) + crowded


CROWD = Variant(
    name="crowd",
    summary="As `atomic`, but the updates of one crowded slot are added in batches, with the bits "
    "of one at a time.",
    programs=(_CROWD, _LEAPS),
    rules=(
        Rule(
            "scatter.variant.float32-sum",
            (dst.dtype == "float32") & reduction.isin(("add", "sub")),
            why="it only sums float32",
        ),
        ANY_ORDER,
        FULL_GROUPS,
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
