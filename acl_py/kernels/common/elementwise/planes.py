"""How the operands of an elementwise call lie against each other."""

from collections.abc import Sequence

import attrs

from acl_py.kernels.common.addressing import Axis, Walk, broadcast_to
from acl_py.strides import Region
from acl_py.tensor_info import TensorInfo

_SHORTEST_TRANSPOSE = 8  # the side of the squares in which a transposed input is read


def walk_over(infos: Sequence[TensorInfo]) -> Walk:
    """A walk up through the memory of dst, which comes first, with the inputs broadcast to it."""
    shape, backwards = infos[0].sizes, [stride < 0 for stride in infos[0].region.strides]

    def aligned(info: TensorInfo) -> Region:
        start, _, strides, _ = broadcast_to(info.region, shape)
        axes = list(zip(shape, strides, backwards, strict=True))
        start += sum((size - 1) * stride for size, stride, flip in axes if flip)
        return Region(start, shape, tuple(-stride if flip else stride for _, stride, flip in axes))

    return Walk.over(*map(aligned, infos), any_order=True)


@attrs.frozen
class Planes:
    """Two axes of a walk, and the walk over the others. It mirrors the struct in loops.cl.

    Attributes:
        row: dst's innermost axis.
        column: The axis along which a transposed input is contiguous, or else dst's next one.
        transposed: Whether there is such an input.
    """

    outer: Walk
    row: Axis
    column: Axis
    transposed: bool

    @classmethod
    def of(cls, walk: Walk) -> "Planes":
        *others, row = walk.axes
        none = Axis(1, (0,) * len(walk.starts))
        candidates = [
            at
            for at, axis in enumerate(others)
            for step, pitch in zip(row.strides[1:], axis.strides[1:], strict=True)
            if pitch == 1 and step not in (0, 1) and min(axis.size, row.size) >= _SHORTEST_TRANSPOSE
        ]
        column = others.pop(candidates[-1] if candidates else -1) if others else none
        return cls(Walk(walk.starts, tuple(others) or (none,)), row, column, bool(candidates))

    @property
    def count(self) -> int:
        return self.outer.count * self.column.size * self.row.size

    def begin_at(self, multiple: int, operand: int = 0) -> bool:
        """Whether each of an operand's contiguous runs begins at such an offset."""
        *others, step, pitch = (
            a.strides[operand] for a in (*self.outer.axes, self.row, self.column)
        )
        between = step if operand and pitch == 1 else pitch
        return not any(at % multiple for at in (self.outer.starts[operand], *others, between))

    def folded(self, width: int) -> "Planes":
        """A lone row cut into as many whole rows of `width` as it holds."""
        steps = self.row.strides
        column = Axis(self.row.size // width, tuple(width * step for step in steps))
        return attrs.evolve(self, row=Axis(width, steps), column=column)

    def words(self, wide: bool) -> list[int]:
        sizes = (self.row.size, self.column.size)
        return [*self.outer.words(wide), *sizes, *self.row.strides, *self.column.strides]
