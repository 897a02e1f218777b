"""An unordered float32 sum on a GPU that stays fast when many indices are equal."""

import math
from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP, Program
from acl_py.kernels.core.plan import Plan, resident
from acl_py.kernels.core.variant import FULL_GROUPS, Variant, needs_local_memory
from acl_py.kernels.scatter.config import dst, reduction
from acl_py.kernels.scatter.geometry import ScatterGeometry, ScatterJob, operands, reduce_macros
from acl_py.kernels.scatter.variants.atomic import (
    ANY_ORDER,
    queueing_seconds,
    send,
    sending_seconds,
)
from acl_py.validate import Rule

_SAMPLES, _LEAST_THRESHOLD = 64, 4
_LONGEST = 2048  # terms in a batch
_SUMMARY_BYTES = 4 * (5 + 2 * 24)  # as in hot_slot_sum.cl
_SUMMARY_GROUP = 64  # there may be few batches, and they should reach all compute units

# For cost estimates: the batched sum takes about so long, besides passes over the updates.
_COMPOSING_SECONDS = 2e-4

_SEND = Program(
    Path(__file__).with_suffix(".cl"), lambda job: {**reduce_macros(job), "SAMPLES": _SAMPLES}
)
_SUM = Program(
    Path(__file__).with_name("hot_slot_sum.cl"),
    lambda job: {**reduce_macros(job), "GROUP": GROUP, "LENGTH": _LONGEST},
)


def batch_length(count: int) -> int:
    """Longer batches make fewer increments, and shorter ones are quicker to add term by term."""
    return min(_LONGEST, 1 << math.isqrt(count).bit_length() - 1)


def _batched_seconds(job: ScatterJob, shape: ScatterGeometry) -> float:
    return _COMPOSING_SECONDS + job.seconds(nbytes=16 * shape.elements + 64 * shape.count)


def _plan(job: ScatterJob, plan: Plan) -> None:
    shape = ScatterGeometry(job)
    if not shape.count:
        return
    # A slot is hot if its share of the indices would queue for longer than the batched sum takes.
    share = min(0.5, _batched_seconds(job, shape) / queueing_seconds(shape, 1))
    threshold = max(_LEAST_THRESHOLD, round(share * _SAMPLES))
    hot = plan.scratch(job.word), plan.scratch(shape.count)
    send(job, plan, _SEND, shape.count, threshold, *hot)

    length = batch_length(shape.count)
    batches = ceildiv(shape.count, length)
    summaries = plan.scratch(_SUMMARY_BYTES * batches * shape.width)
    updates, _, dst = operands(plan)
    terms = (updates, *hot, shape.batch, shape.count, shape.block, Divisor(shape.width))
    arguments = (*terms, batches, length, summaries)
    items = resident(job, batches * shape.width)
    plan.launch(_SUM, "summarise", items, *arguments, group=_SUMMARY_GROUP)
    plan.launch(_SUM, "compose", resident(job, shape.width * GROUP), *arguments, dst, group=GROUP)


def _cost(job: ScatterJob) -> float:
    shape = ScatterGeometry(job)
    contended = queueing_seconds(shape, shape.slots)
    if shape.slots == 1:
        contended = _batched_seconds(job, shape)
    return sending_seconds(job) + job.seconds(launches=2) + contended


HOT_SLOT = Variant(
    name="hot_slot",
    aliases=("crowd",),
    summary="As `atomic`, but the updates of one hot slot are added in batches, with the bits "
    "of one at a time.",
    programs=(_SEND, _SUM),
    rules=(
        Rule(
            "scatter.variant.float32-sum",
            (dst.dtype == "float32") & reduction.isin(("add", "sub")),
            why="it only sums float32",
        ),
        ANY_ORDER,
        FULL_GROUPS,
        needs_local_memory(13),
    ),
    plan=_plan,
    cost=_cost,
    suits="gpu",
)
