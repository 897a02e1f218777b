"""The host half of addressing.cl: collapsing axes, and packing them as kernel arguments."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs

from acl_py.strides import Region

MAX_INNER_AXES = 8  # with the outermost, one more than a tensor has, for a shuffle's split axis


@attrs.frozen
class Divisor:
    """A positive divisor. With 32-bit offsets a kernel divides by multiplying."""

    value: int

    def words(self, wide: bool) -> list[int]:
        if wide:
            return [self.value]
        shift = (self.value - 1).bit_length()
        return [self.value, (2**32 * (2**shift - self.value)) // self.value + 1, shift]


class Axis(NamedTuple):
    size: int
    strides: tuple[int, ...]  # one for each operand

    def words(self, wide: bool) -> tuple[int, ...]:
        return self.size, *self.strides


@attrs.frozen
class Walk:
    """Visits the elements of several operands in step, in row-major order of `axes`."""

    starts: tuple[int, ...]
    axes: tuple[Axis, ...]  # outermost first, and at least one

    @classmethod
    def over(cls, *regions: Region, any_order: bool = False) -> "Walk":
        """A walk over regions of one shape, with axes merged wherever all are contiguous.

        With `any_order` the axes follow the first region's order in memory, not the logical one.
        """
        strides = zip(*(region.strides for region in regions), strict=True)
        axes = [Axis(*axis) for axis in zip(regions[0].shape, strides, strict=True)]
        if any_order:
            axes.sort(key=lambda axis: -abs(axis.strides[0]))
        return cls(tuple(region.start for region in regions), _collapse(axes, len(regions)))

    @property
    def count(self) -> int:
        return math.prod(axis.size for axis in self.axes)

    @property
    def linear(self) -> bool:
        return len(self.axes) == 1

    def rows(self) -> tuple["Walk", Axis]:
        """The walk over the starts of rows, and the innermost axis, which runs along a row."""
        return Walk(self.starts, _collapse(self.axes[:-1], len(self.starts))), self.axes[-1]

    def multiple_of(self, width: int) -> bool:
        """Whether every offset that it visits is a multiple of `width`."""
        strides = (stride for axis in self.axes for stride in axis.strides)
        return not any(offset % width for offset in (*self.starts, *strides))

    def in_runs(self, run: int) -> bool:
        """Whether it steps through neighbours in each operand, from a multiple of `run`."""
        is_dense = self.linear and set(self.axes[0].strides) == {1}
        return is_dense and not any(start % run for start in self.starts)

    def words(self, wide: bool) -> list[int]:
        outermost, *inner = self.axes
        unused = [Axis(1, self.starts)] * (MAX_INNER_AXES - len(inner))
        words = [len(inner), *self.starts, *outermost.strides]
        for size, strides in (*reversed(inner), *unused):
            words += [*Divisor(max(size, 1)).words(wide), *strides]
        return words


def part(region: Region, axes: slice, *, start: int | None = None) -> Region:
    """Some of a region's axes, from its own start or another."""
    return Region(
        region.start if start is None else start, region.shape[axes], region.strides[axes]
    )


def broadcast_to(region: Region, shape: Sequence[int]) -> Region:
    """The region stretched to `shape` by NumPy's rules."""
    own = [0 if n == 1 else stride for n, stride in zip(region.shape, region.strides, strict=True)]
    return Region(region.start, tuple(shape), (*[0] * (len(shape) - len(own)), *own))


def _collapse(axes: Iterable[Axis], operands: int) -> tuple[Axis, ...]:
    merged: list[Axis] = []
    for size, strides in axes:
        if size == 1:
            continue
        if merged and merged[-1].strides == tuple(size * stride for stride in strides):
            size *= merged.pop().size
        merged.append(Axis(size, strides))
    return tuple(merged) or (Axis(1, (0,) * operands),)
