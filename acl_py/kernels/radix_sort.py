"""A stable sort of (key, payload) pairs in scratch memory, for GPUs."""

from pathlib import Path
from typing import Any, NamedTuple

from acl_py.kernels.job import GROUP, Job, Program
from acl_py.kernels.plan import Plan
from acl_py.kernels.variant import FULL_GROUPS
from acl_py.runtime.plan import Buffer
from acl_py.validate import Rule, device

RADIX_SORT = Program(Path(__file__).with_name("radix_sort.cl"))
RULES = (
    FULL_GROUPS,
    Rule(
        "variant.local-memory",
        device.local_memory >= 32 * 1024,
        why="it needs 32 KiB of local memory",
        basis="limit",
    ),
)

_DIGIT_BITS = 8
_TILE_BYTES = 16 * 1024
_GROUPS_PER_UNIT = 6


class Pairs(NamedTuple):
    """An array of `idx2`, and one `idx` that says how many there are."""

    items: Buffer
    live: Buffer

    @classmethod
    def allocate(cls, job: Job[Any], plan: Plan, count: int) -> "Pairs":
        return cls(plan.scratch(2 * count * job.word), plan.scratch(job.word))


def passes(keys: int) -> int:
    """How many passes sort keys below `keys`. There is always one, to drop what is marked."""
    return max(1, -(-(keys - 1).bit_length() // _DIGIT_BITS))


def sort(job: Job[Any], plan: Plan, pairs: Pairs, count: int, keys: int) -> Pairs:
    """Sort at most `count` pairs. A key is below `keys`, or all ones to drop its pair."""
    tile = _TILE_BYTES // (2 * job.word)
    span = tile * -(-count // (tile * _GROUPS_PER_UNIT * job.device.compute_units))
    groups = -(-count // span)
    spare = Pairs.allocate(job, plan, count)
    counts, totals = plan.scratch(GROUP * groups * job.word), plan.scratch(GROUP * job.word)
    # Digits of equal width: fewer bins make longer runs, which are written faster.
    bits = -(-(keys - 1).bit_length() // passes(keys))
    for number in range(passes(keys)):
        digits = (*pairs, span, number * bits, 2**bits - 1, counts)
        plan.launch(RADIX_SORT, "count", groups * GROUP, *digits, group=GROUP)
        plan.launch(RADIX_SORT, "scan", GROUP * GROUP, counts, groups, totals, group=GROUP)
        plan.launch(RADIX_SORT, "place", groups * GROUP, *digits, totals, *spare, group=GROUP)
        pairs, spare = spare, pairs
    return pairs
