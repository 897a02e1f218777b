"""A stable sort of (key, payload) pairs in scratch memory, for GPUs."""

from pathlib import Path
from typing import Any, NamedTuple

from acl_py.integers import ceildiv
from acl_py.kernels.core.job import GROUP, Job, Program
from acl_py.kernels.core.plan import Plan
from acl_py.kernels.core.variant import FULL_GROUPS, needs_local_memory
from acl_py.runtime.commands import Buffer

RULES = (FULL_GROUPS, needs_local_memory(32))

_DIGIT_BITS = 8
TILE_BYTES = 16 * 1024
_GROUPS_PER_UNIT = 6
_FEW_GROUPS = 16  # of a row, whose counts need no launch to add them up


def program(*, drops: bool, wide: bool = False) -> Program:
    """With `drops`, a key of all ones drops its pair. Without, no payload may be all ones."""
    return Program(
        Path(__file__).with_name("radix_sort.cl"), lambda job: {"DROPS": drops}, wide=wide
    )


RADIX_SORT = program(drops=True)


class Pairs(NamedTuple):
    """An array of `idx2`, and one `idx` that says how many there are in each row."""

    items: Buffer
    live: Buffer

    @classmethod
    def allocate(cls, plan: Plan, count: int, word: int) -> "Pairs":
        return cls(plan.scratch(2 * count * word), plan.scratch(word))


def passes(keys: int) -> int:
    """How many passes sort keys below `keys`. There is always one, to drop what is marked."""
    return max(1, ceildiv((keys - 1).bit_length(), _DIGIT_BITS))


def sort(
    job: Job[Any],
    plan: Plan,
    pairs: Pairs,
    count: int,
    keys: int,
    *,
    rows: int = 1,
    program: Program = RADIX_SORT,
) -> Pairs:
    """Sort at most `count` pairs in each row. A key is below `keys`, unless it drops its pair."""
    word = 8 if program.wide else job.word
    tile = TILE_BYTES // (2 * word)
    span = tile * ceildiv(count, tile * ceildiv(_GROUPS_PER_UNIT * job.device.compute_units, rows))
    groups = ceildiv(count, span)
    items, scanned = rows * groups * GROUP, groups > _FEW_GROUPS
    spare = Pairs.allocate(plan, rows * count, word)
    counts, totals = plan.scratch(items * word), plan.scratch(scanned * rows * GROUP * word)
    # Digits of equal width: fewer bins make longer runs, which are written faster.
    bits = ceildiv((keys - 1).bit_length(), passes(keys))
    for number in range(passes(keys)):
        digits = (*pairs, span, number * bits, 2**bits - 1, counts, groups)
        plan.launch(program, "count", items, *digits, group=GROUP)
        if scanned:
            plan.launch(program, "scan", rows * GROUP * GROUP, counts, groups, totals, group=GROUP)
        plan.launch(program, "place", items, *digits, scanned, totals, *spare, group=GROUP)
        pairs, spare = spare, pairs
    return pairs
