"""`Window`: the region of dst that a call may write."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import attrs

from acl_py.display.text import brief
from acl_py.integers import ceildiv


class Dimension(NamedTuple):
    """One axis of a window. `end` is exclusive, and None while the size is dynamic."""

    start: int
    end: int | None
    step: int = 1


def _as_dimensions(dimensions: Iterable[Sequence[int | None]]) -> tuple[Dimension, ...]:
    result = []
    for given in dimensions:
        try:
            start, end, step = Dimension(*given)  # type: ignore[arg-type]
            end = None if end is None else operator.index(end)
            dimension = Dimension(operator.index(start), end, operator.index(step))
        except TypeError:
            raise TypeError(f"a window's axis is (start, end, step), got {brief(given)}") from None
        if start < 0 or step < 1 or (end is not None and end < start):
            raise ValueError(
                f"a window's axis needs 0 <= start <= end and step >= 1, got {brief(given)}"
            )
        result.append(dimension)
    return tuple(result)


@attrs.frozen(repr=False)
class Window:
    """A `(start, end, step)` for each axis of dst, outermost first.

    Every element from `start` to `end` is in the window. `step` is the grain in which work is
    done and `split` cuts: the vector width on the axis that is innermost in memory, and the whole
    length on an axis that the operator cannot cut.
    """

    dimensions: tuple[Dimension, ...] = attrs.field(converter=_as_dimensions)

    def split(self, n: int) -> tuple["Window", ...]:
        """Cut into at most `n` disjoint parts that together cover the window."""
        if operator.index(n) < 1:
            raise ValueError(f"a window splits into at least 1 part, got {n}")
        steps = []
        for start, end, step in self:
            if end is None:
                raise ValueError(
                    "a dynamic window cannot be split: use kernel.window_for(*tensors)"
                )
            steps.append(ceildiv(end - start, step))
        if not steps or 0 in steps:
            return (self,)
        # An outer axis keeps each part's rows whole, so take the first one that is long enough.
        axis = max(range(len(steps)), key=lambda axis: min(steps[axis], n))
        start, end, step = self[axis]
        parts = min(n, steps[axis])
        cuts = [start + step * (steps[axis] * part // parts) for part in range(parts)]
        before, after = self.dimensions[:axis], self.dimensions[axis + 1 :]
        return tuple(
            Window((*before, (low, high, step), *after)) for low, high in pairwise([*cuts, end])
        )

    @property
    def slices(self) -> tuple[slice, ...]:
        """The window as an index into an array or a Tensor."""
        return tuple(slice(start, end) for start, end, _ in self)

    def over(self, shape: Sequence[int | None]) -> str:
        """For a notebook to show: this window on a tensor of `shape`."""
        from acl_py.display.window import Span, window

        if len(shape) != len(self):
            raise ValueError(f"{self} needs a shape of {len(self)} axes, got {shape}")
        return window([Span(*axis, size) for axis, size in zip(self, shape, strict=True)])

    def _repr_html_(self) -> str:
        return self.over([axis.end for axis in self])

    def __len__(self) -> int:
        return len(self.dimensions)

    def __iter__(self) -> Iterator[Dimension]:
        return iter(self.dimensions)

    def __getitem__(self, axis: int) -> Dimension:
        return self.dimensions[axis]

    def __repr__(self) -> str:
        return f"Window({[tuple(dimension) for dimension in self]})"
