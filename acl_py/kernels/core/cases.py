"""`Cases`: what an operator tells the fuzzer and the explorer, without importing either."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.dtypes import ALL, DType
from acl_py.validate import Config

T = TypeVar("T")
Arrays: TypeAlias = Mapping[str, NDArray[Any]]


class Draw(Protocol):
    """A source of choices. The first or smallest option is the one that a failure shrinks to."""

    def choice(self, options: Sequence[T]) -> T: ...

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""

    def dtype(self, among: Sequence[DType] = ALL) -> DType: ...

    def size(self, low: int = 0, *, edges: Sequence[int] = ()) -> int:
        """Mostly small, and sometimes just below, at or above a vector width, a work-group size
        or one of `edges`. The product of all the sizes of one case stays modest."""

    def shape(
        self, min_rank: int = 0, max_rank: int = 8, *, edges: Sequence[int] = ()
    ) -> tuple[int, ...]:
        """Several of `size`."""


class Tail(NamedTuple):
    """Where an operand grows by terms that must change no result, and the value that it gets."""

    axis: int
    value: ArrayLike = 0


def _nothing_else(config: Any, arrays: Arrays, result: NDArray[Any]) -> bool:
    return False


@attrs.frozen(kw_only=True)
class Cases:
    """How to make calls of an operator.

    A batch needs no hook. For any axis that is not in `Kernel.uncut_axes`, the fuzzer takes one
    row by `Kernel.crop`, and runs it as a dense call of its own, which must give the same bits.

    Args:
        example: A small accepted configuration, on which the explorer opens.
        build: Makes any meaningful configuration, with dense, static operands. The fuzzer varies
            padding, layout and strides, hides sizes, and makes the near misses.
        data: Given hostile values for each operand, returns the operands that need more shape than
            that, such as indices that mostly hit, or a sorted sequence.
        keeps_nan_bits: Whether a call's NaNs must have the reference's bits, because it only moves
            data or writes one NaN. Otherwise any NaN may stand for another.
        allows: For a call with a weaker promise, whether a result that differs from the
            reference's is right all the same. It gets the config, the operands and the result.
        too_large: Refused configurations that only huge sizes or ranks can make. The reference
            gets broadcast zeros, and must refuse huge sizes before it allocates.
        ulps: How far a float result may be from the reference's. acl_py's own kernels allow none.
        zero_terms: For a call that adds terms up, the `Tail` of each operand that more terms would
            lengthen, outputs included. It gets the config and the operands. With the attributes as
            they are, every element that the outputs had must keep its bits. A product has
            `{"lhs": Tail(-1), "rhs": Tail(-2)}`, and a masked softmax
            `{"src": Tail(axis, -inf), "dst": Tail(axis)}`. It is empty where there is no promise.
        terms: How many terms the reference takes for each result of an accepted call, where that
            can make it far more work than its operands are large. Such calls are not run.
    """

    example: Config
    build: Callable[[Draw], Config]
    data: Callable[[Any, Arrays, np.random.Generator], Arrays] = lambda config, arrays, random: {}
    keeps_nan_bits: Callable[[Any], bool] = lambda config: False
    allows: Callable[[Any, Arrays, NDArray[Any]], bool] = _nothing_else
    too_large: tuple[Config, ...] = ()
    ulps: int = attrs.field(default=0, validator=attrs.validators.ge(0))
    zero_terms: Callable[[Any, Arrays], Mapping[str, Tail]] = lambda config, arrays: {}
    terms: Callable[[Any], int] = lambda config: 1

    @property
    def has_weaker_promise(self) -> bool:
        return self.allows is not _nothing_else or self.ulps > 0


def likely_indices(
    hostile: NDArray[Any], sizes: ArrayLike, random: np.random.Generator
) -> NDArray[Any]:
    """Indices like `hostile` that mostly hit axes of `sizes`, which broadcasts against them.

    Some arrays also hold near misses, negative indices, or the hostile values themselves.
    """
    shape, limits = hostile.shape, np.asarray(sizes)
    spread = random.choice([0, 0.1, 1, 1, 1])  # a narrow one makes duplicates
    near_share, hostile_share = random.choice([0, 0.2]), random.choice([0, 0, 0.1])
    inside = (random.random(shape) * limits * spread).astype(np.int64)
    near = random.integers(-limits - 2, limits + 2, shape)
    with np.errstate(over="ignore"):
        mixed = np.where(random.random(shape) < near_share, near, inside).astype(hostile.dtype)
    return np.where(random.random(shape) < hostile_share, hostile, mixed)
