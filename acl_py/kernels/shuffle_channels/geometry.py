"""How a shuffle lies in memory. Walks are over dst and src."""

import math
from typing import Any

import attrs

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor, Walk
from acl_py.kernels.core.job import GROUP, Job, element
from acl_py.kernels.core.plan import Plan, Value
from acl_py.strides import Region

LINE = 128  # bytes that a GPU's neighbouring work-items move best together
PACK = 16  # bytes
PACK_REPEATS = 2  # periods for a work-item that stores a whole pack


def src_bits(job: Job[Any]) -> dict[str, int | str]:
    return element(job.config.src.dtype, bits_only=True)


def operands(plan: Plan) -> tuple[Value, Value]:
    return plan.operand("src"), plan.operand("dst")


def itemsize_of(job: Job[Any]) -> int:
    return int(job.config.src.dtype.itemsize)


def copy_seconds(job: Job[Any], slowdown: float) -> float:
    return job.seconds(nbytes=slowdown * 2 * job.config.dst.size * itemsize_of(job))


def walk_of(job: Job[Any]) -> Walk:
    """The shuffle as a copy, over (dst, src), with the axis split into (member, group)."""
    config = job.config
    axis, group = config.axis % config.src.rank, config.group
    members = config.src.shape[axis] // group

    def split(region: Region, member_step: int, group_step: int) -> Region:
        start, shape, strides, _ = region
        steps = (member_step * strides[axis], group_step * strides[axis])
        return Region(
            start,
            (*shape[:axis], members, group, *shape[axis + 1 :]),
            (*strides[:axis], *steps, *strides[axis + 1 :]),
        )

    regions = split(config.dst.region, group, 1), split(config.src.region, 1, members)
    return Walk.over(*regions, any_order=True)


def fills(walk: Walk) -> bool:
    """Whether the walk goes straight through its first operand, with no gaps."""
    stride = 1
    for size, strides in reversed(walk.axes):
        if strides[0] != stride:
            return False
        stride *= size
    return True


def transposed_walks(walk: Walk) -> tuple[Walk, Walk] | None:
    """The axes that dst nests inside src's innermost one, and the others in src's order.

    It is None if src and dst have the same innermost axis.
    """
    axes = walk.axes
    innermost = min(range(len(axes)), key=lambda at: abs(axes[at].strides[1]) or math.inf)
    if innermost == len(axes) - 1:
        return None
    others = sorted(axes[: innermost + 1], key=lambda axis: -abs(axis.strides[1]) or -math.inf)
    return Walk((0, 0), axes[innermost + 1 :]), Walk(walk.starts, tuple(others))


@attrs.frozen
class Periods:
    """The host half of periods.cl."""

    count: int  # of words
    repeats: int
    length: int
    steps: tuple[int, ...]

    @classmethod
    def of(
        cls, walk: Walk, words: int, parts: int, itemsize: int, repeats: int, src_grain: int = 1
    ) -> "Periods":
        """Periods of whole words of `parts` elements, with src's step a multiple of `src_grain`."""
        slabs, steps = walk.axes[0]
        slab = walk.count // slabs

        def fewest_slabs(grain: int) -> int:
            return math.lcm(
                grain // math.gcd(grain, slab), src_grain // math.gcd(src_grain, steps[1])
            )

        # If the axis is long enough, a period is of whole lines, and fills a work-group.
        span = fewest_slabs(LINE // itemsize)
        span *= ceildiv(GROUP * parts, span * slab)
        if span * repeats > slabs:
            span = fewest_slabs(parts)
        length = min(span * slab // parts, words)
        return cls(words, repeats, length, tuple(span * step for step in steps))

    @property
    def items(self) -> int:
        return ceildiv(self.count, self.length * self.repeats) * self.length

    def words(self, wide: bool) -> list[int]:
        return [self.count, self.items, *Divisor(self.length).words(wide), *self.steps]
