"""`Choices`: sizes, dtypes and arrangements in memory, made from any source of integers."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from acl_py.dtypes import ALL, DType
from acl_py.kernels.job import GROUP
from acl_py.tensor_info import LAYOUTS, MAX_RANK, TensorInfo

T = TypeVar("T")

_SMALL = (1, 2, 3, 1, 2, 3, 2, 4, 5, 6, 7)
_WIDTHS = (4, 8, 16, 32, 64, 128, GROUP, 4 * GROUP, 16 * GROUP)  # vectors, warps and work-groups
_EXTRA_AXES = (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 4)
_PADS = (0, 0, 0, 1, 3, 4, 16)


class Choices:
    """The fuzzer's `Draw`. The lowest integer always stands for the simplest choice.

    Args:
        integer: Gives an integer between two bounds, both included.
        room: What all the sizes drawn may multiply to.
        favoured: The dtypes to pick most of the time, where they are on offer.
    """

    def __init__(
        self, integer: Callable[[int, int], int], room: int = 0, favoured: Collection[DType] = ()
    ) -> None:
        self._integer, self._room, self._favoured = integer, room, favoured
        # Decided once, or nearly every call of a high rank would be empty.
        self._zeros = room > 0 and self.one_in(12)

    def within(self, room: int, favoured: Collection[DType] = ()) -> "Choices":
        """The same source, with room for the sizes of another case."""
        return Choices(self._integer, room, favoured)

    def integer(self, low: int, high: int) -> int:
        return self._integer(low, high)

    def choice(self, options: Sequence[T]) -> T:
        return options[self._integer(0, len(options) - 1)]

    def one_in(self, n: int) -> bool:
        return self._integer(1, n) == n

    def shuffled(self, items: Sequence[T]) -> list[T]:
        left = list(items)
        return [left.pop(self._integer(0, len(left) - 1)) for _ in items]

    def dtype(self, among: Sequence[DType] = ALL) -> DType:
        favoured = [dtype for dtype in among if dtype in self._favoured]
        return self.choice(favoured if favoured and not self.one_in(3) else among)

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
        own = [edge for edge in edges if edge < self._room]
        if own and not self.one_in(3):
            edge = max(self.choice(own), self.choice(own))  # the large ones seldom have room
        else:
            edge = self.choice([width for width in _WIDTHS if width < self._room] or [1])
        if self.one_in(5):
            return self.integer(edge, 4 * edge)
        return edge * self.choice((1, 1, 1, 2, 3)) + self.choice((0, 0, -1, 1))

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
