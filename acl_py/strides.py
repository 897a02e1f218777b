"""Arithmetic on strided memory: building strides, recovering padding, and finding overlap."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Padding: TypeAlias = tuple[tuple[int, int], ...]

# Exact overlap is an integer program. A case harder than this counts as overlapping.
_OVERLAP_EFFORT = 100_000


class Region(NamedTuple):
    """A set of elements in memory. All but `shape` count in one unit, bytes or elements."""

    start: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    itemsize: int = 1

    def bounds(self) -> tuple[int, int]:
        """The lowest address and one past the highest, for a region that is not empty."""
        low = high = self.start
        for size, stride in zip(self.shape, self.strides, strict=True):
            if stride < 0:
                low += (size - 1) * stride
            else:
                high += (size - 1) * stride
        return low, high + self.itemsize

    def meets(self, other: "Region") -> bool:
        """Whether the two have an address in common. Interleaved regions do not."""
        if 0 in self.shape or 0 in other.shape:
            return False
        (low, high), (other_low, other_high) = self.bounds(), other.bounds()
        if high <= other_low or other_high <= low:
            return False
        try:
            return np.shares_memory(self._phantom(), other._phantom(), _OVERLAP_EFFORT)  # type: ignore[arg-type]
        except (np.exceptions.TooHardError, OverflowError, ValueError):
            return True

    def meets_itself(self) -> bool:
        """Whether two of its elements have an address in common."""
        if 0 in self.shape:
            return False
        # Two distinct positions first differ along some axis: compare its first slab with the rest.
        axes = sorted(zip(map(abs, self.strides), self.shape, strict=True), reverse=True)
        for at, (stride, size) in enumerate(axes):
            shape, strides = (
                tuple(n for _, n in axes[at + 1 :]),
                tuple(s for s, _ in axes[at + 1 :]),
            )
            rest = Region(stride, (size - 1, *shape), (stride, *strides), self.itemsize)
            if Region(0, shape, strides, self.itemsize).meets(rest):
                return True
        return False

    def in_runs(self, axis: int, run: int) -> bool:
        """Whether an axis is made of aligned runs of this many neighbours."""
        start, shape, strides, _ = self
        others = (s for at, s in enumerate(strides) if at != axis % len(shape) and shape[at] > 1)
        return strides[axis] == 1 and not any(n % run for n in (start, shape[axis], *others))

    def strides_as(self, shape: Sequence[int]) -> list[int] | None:
        """The strides in another shape that holds as many elements, and at least one.

        They are None if some new axis would span two runs of evenly spaced elements.
        """
        runs: list[tuple[int, int]] = []
        for size, stride in zip(self.shape, self.strides, strict=True):
            if size > 1:
                joined = runs and runs[-1][1] == size * stride
                runs.append((size * runs.pop()[0] if joined else size, stride))
        strides, left, step = [], 1, 0
        for size in reversed(shape):
            if size > 1 and left == 1:
                left, step = runs.pop()
            if left % size:
                return None
            strides.append(step)
            left, step = left // size, step * size
        return strides[::-1]

    def _phantom(self) -> np.ndarray[Any, Any]:
        """An array at these addresses, for NumPy to reason about. It must never be read."""
        interface = {
            "data": (self.start + 1, True),  # NumPy takes address 0 for "no data"
            "shape": self.shape,
            "strides": self.strides,
            "typestr": f"|V{self.itemsize}",
            "version": 3,
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface))


def lay_out(shape: Sequence[int], padding: Padding, layout: Sequence[int]) -> tuple[int, ...]:
    """The strides of a tensor with this padding and memory order."""
    strides = [0] * len(shape)
    pitch = 1
    for axis in reversed(layout):
        strides[axis] = pitch
        pitch *= shape[axis] + padding[axis][0] + padding[axis][1]
    return tuple(strides)


def recover(
    shape: Sequence[int], strides: Sequence[int], preferred: Sequence[tuple[int, ...]]
) -> tuple[Padding, tuple[int, ...]] | None:
    """A padding and a layout that give these strides, or None.

    An axis of size 1 fits anywhere in a layout, so several may do: the one with the least padded
    axes wins, and then the earliest of `preferred`.
    """
    moving = iter(sorted((a for a, n in enumerate(shape) if n > 1), key=lambda a: -strides[a]))
    by_stride = tuple(next(moving) if size > 1 else axis for axis, size in enumerate(shape))
    found = [
        (padding, layout)
        for layout in (*preferred, by_stride)
        if (padding := _padding_for(shape, strides, layout)) is not None
    ]
    return min(found, key=lambda pair: sum(after > 0 for _, after in pair[0]), default=None)


def _padding_for(
    shape: Sequence[int], strides: Sequence[int], layout: Sequence[int]
) -> Padding | None:
    padding = [(0, 0)] * len(shape)
    inner, pitch = None, 1  # the axis whose padding would explain a gap, and its stride
    for axis in reversed(layout):
        if shape[axis] == 1:
            inner = axis if inner is None else inner
            continue
        if inner is None:
            if strides[axis] != 1:
                return None
        else:
            extent, misfit = divmod(strides[axis], pitch)
            if misfit or extent < shape[inner]:
                return None
            padding[inner] = (0, extent - shape[inner])
        inner, pitch = axis, strides[axis]
    return tuple(padding)
