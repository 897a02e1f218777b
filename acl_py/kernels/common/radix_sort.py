"""A stable sort of (key, payload) pairs in scratch memory, for GPUs."""

from pathlib import Path
from typing import Any, NamedTuple

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.core.job import GROUP, Job, Macros, Program
from acl_py.kernels.core.plan import Plan, Value
from acl_py.kernels.core.variant import FULL_GROUPS, needs_local_memory
from acl_py.runtime.commands import Buffer

RULES = (FULL_GROUPS, needs_local_memory(32))  # with PTX it takes 38 KiB, and has 48

_DIGIT_BITS = 8
_SHORT_TILE = 16 * 1024
_GROUPS_PER_UNIT = 8
_FEW_GROUPS = 32  # of a row, whose counts need no launch to add them up
_SHORT_SPAN = 5  # tiles that a work-group counts in less time than that launch takes


def tile_bytes(job: Job[Any]) -> int:
    """The pairs that a work-group sorts in local memory."""
    return _SHORT_TILE * (2 if job.device.ptx >= 70 else 1)


def program(*, drops: bool, wide: bool = False, short: bool = False) -> Program:
    """With `drops`, a key of all ones drops its pair. Without, no payload may be all ones.

    Tiles that are `short` end sooner, which suits pairs too few to fill the device.
    """

    def macros(job: Job[Any]) -> Macros:
        return {"DROPS": drops, "TILE_BYTES": _SHORT_TILE if short else tile_bytes(job)}

    return Program(Path(__file__).with_suffix(".cl"), macros, wide=wide)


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
    spare: Pairs,
    count: int,
    keys: int,
    *,
    unit: int = 1,
    rows: int = 1,
    program: Program,
) -> tuple[Pairs, Pairs]:
    """Sort at most `count` pairs in each row, and give them and what is then spare.

    A key is below `keys`, unless it drops its pair. Its bits below `unit`, a power of two, are
    left out.
    """
    word = 8 if program.wide else job.word
    tiles = ceildiv(count * 2 * word, int(program.macros(job)["TILE_BYTES"]))
    most = ceildiv(_GROUPS_PER_UNIT * job.device.compute_units, rows)
    is_short = tiles <= _FEW_GROUPS * _SHORT_SPAN
    span = ceildiv(tiles, min(most, _FEW_GROUPS) if is_short else most)
    groups = ceildiv(tiles, span)
    counting, placing, scanned = rows * groups * GROUP, rows * tiles * GROUP, groups > _FEW_GROUPS
    counts = plan.scratch(counting * word)
    totals = plan.scratch(rows * GROUP * word) if scanned else None
    sizes, earlier = [*map(Divisor, (tiles, span, groups))], plan.scratch(4 * placing)
    # Digits of equal width: fewer bins make longer runs, which are written faster.
    keys, lowest = ceildiv(keys, unit), unit.bit_length() - 1
    bits = ceildiv((keys - 1).bit_length(), passes(keys))
    for number in range(passes(keys)):
        digit = lowest + number * bits, 2**bits - 1
        digits: list[Value] = [*pairs, *digit, *sizes, scanned, counts, earlier]
        plan.launch(program, "count", counting, *digits, group=GROUP)
        if scanned:
            plan.launch(program, "scan", rows * GROUP * GROUP, counts, groups, totals, group=GROUP)
        plan.launch(program, "place", placing, *digits, totals, *spare, group=GROUP)
        pairs, spare = spare, pairs
    return pairs, spare
