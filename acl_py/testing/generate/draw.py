"""`Choices`: sizes, dtypes and arrangements in memory, drawn from Hypothesis."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

from hypothesis import strategies as st

from acl_py.dtypes import ALL, DType
from acl_py.kernels.core.job import GROUP
from acl_py.tensor_info import LAYOUTS, MAX_RANK, TensorInfo

T = TypeVar("T")

_SMALL = (1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7)
_WIDTHS = (4, 8, 16, 32, 64, 128, GROUP, 4 * GROUP, 16 * GROUP)  # vectors, warps and work-groups
_EIGHTHS = (5, 6, *[8] * 10, 11, 16, 16, 16, 19, 24, 24, 29)  # of an edge
_EXTRA_AXES = (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4)
_PADS = (0, 0, 0, 1, 3, 4, 16)

# In a wider range Hypothesis favours the constants of whichever modules are loaded, and a seed
# would not repeat its cases.
_BASE = 64
_DIGITS = [st.integers(0, top) for top in range(_BASE)]


class Choices:
    """The fuzzer's `Draw`. The lowest integer always stands for the simplest choice.

    Args:
        draw: That of a composite strategy, or of `st.data()`.
        room: What all the sizes drawn may multiply to.
    """

    def __init__(self, draw: Callable[[st.SearchStrategy[int]], int], room: int = 0) -> None:
        self._draw, self._room = draw, room
        # Decided once, or nearly every call of a high rank would be empty.
        self._zeros = room > 0 and self.one_in(12)

    def within(self, room: int) -> "Choices":
        """The same source, with room for the sizes of another case."""
        return Choices(self._draw, room)

    def integer(self, low: int, high: int) -> int:
        if high < low:
            raise ValueError(f"there is no integer from {low} to {high}")
        if high == low:  # a draw is slow
            return low
        if high - low < _BASE:
            return low + self._draw(_DIGITS[high - low])
        step = (high - low) // _BASE + 1  # the first draw is as fine as it can be, for shrinking
        low += step * self.integer(0, (high - low) // step)
        return self.integer(low, min(high, low + step - 1))

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def one_in(self, n: int) -> bool:
        return self.integer(1, n) == n

    def shuffled(self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self.integer(0, len(left) - 1)) for _ in items]

    def dtype(self, among: Sequence[DType] = ALL) -> DType:
        return self.choice(among)

    def size(self, low: int = 0, *, edges: Sequence[int] = ()) -> int:
        if self._zeros and low == 0 and self.one_in(4):
            return 0
        size = self.choice(_SMALL)
        if self.one_in(3):
            size = self._near_an_edge(edges) or size
        size = max(low, min(size, self._room), 1)
        self._room //= size
        return size

    def shape(
        self, min_rank: int = 0, max_rank: int = MAX_RANK, *, edges: Sequence[int] = ()
    ) -> tuple[int, ...]:
        rank = min(max(min_rank - 1, 0) + self.choice(_EXTRA_AXES), max_rank)
        if self.one_in(6):
            rank = self.integer(min_rank, max_rank)
        # Shuffled, because the first sizes have the most room.
        return tuple(self.shuffled([self.size(edges=edges) for _ in range(max(rank, min_rank))]))

    def _near_an_edge(self, edges: Sequence[int]) -> int:
        widths = [width for width in _WIDTHS if width < self._room] or [1]
        own = sorted(edge for edge in edges if edge < self._room)
        # The operator's own edges weigh more, and most of all the large ones, which seldom fit.
        own = [edge for at, edge in enumerate(own) for _ in range(4 + 2 * at)]
        size, spread = self.choice(_sizes_near((*widths, *own)))
        return size + (self.integer(0, spread) if spread else self.choice((0, 0, -1, 1)))

    def arranged(self, dense: TensorInfo, *, broadcast: bool = False) -> TensorInfo:
        """The same shape and dtype: offset, padded, permuted, stepped, reversed or broadcast."""
        kind = self.choice(("dense", "offset", "padded", "padded", "permuted", "both", "view"))
        if kind == "dense":
            return dense
        shape, rank = dense.sizes, dense.rank
        offset = self.choice((0, 0, 1, 3, 16))
        layout = self._layout(rank) if kind in ("permuted", "both", "view") else None
        if kind == "view" and dense.size:
            info = self._view(dense, layout, offset, broadcast)
        else:
            padding = [(0, 0)] * rank
            for _ in range(self.integer(1, 3) if rank and kind in ("padded", "both") else 0):
                axis = max(self.integer(0, rank - 1), self.integer(0, rank - 1))
                padding[axis] = (self.choice(_PADS), self.choice(_PADS[2:]))
            info = TensorInfo(shape, dense.dtype, padding=padding, layout=layout, offset=offset)
        return info if info.nbytes <= 8 * dense.nbytes + 2**14 else dense

    def _layout(self, rank: int) -> Sequence[int]:
        named = [order for order in LAYOUTS.values() if len(order) == rank]
        return self.choice(named) if named and self.one_in(2) else self.shuffled(range(rank))

    def _view(
        self, dense: TensorInfo, layout: Sequence[int] | None, offset: int, broadcast: bool
    ) -> TensorInfo:
        options = (1, 1, -1, -1, 2, -2, 0) if broadcast else (1, 1, -1, -1, 2, -2)
        steps = [self.choice(options) for _ in dense.shape]
        larger = [n * abs(step) or 1 for n, step in zip(dense.sizes, steps, strict=True)]
        view = TensorInfo(larger, dense.dtype, layout=layout, offset=offset).view(
            tuple(slice(None, None, step or 1) for step in steps)
        )
        start, _, strides, _ = view.region
        strides = tuple(stride * bool(step) for stride, step in zip(strides, steps, strict=True))
        return TensorInfo(dense.shape, dense.dtype, strides=strides, offset=start)


@functools.cache
def _sizes_near(edges: tuple[int, ...]) -> list[tuple[int, int]]:
    """Sizes at and between edges, each with how far it may spread. Sorted, so that they shrink."""
    return sorted((edge * n // 8, edge // 8 if n % 8 else 0) for edge in edges for n in _EIGHTHS)
