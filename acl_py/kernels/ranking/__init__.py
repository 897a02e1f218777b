"""ArgMinMax and TopK: the positions of the best elements along an axis."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from acl_py.kernels.kernel import Kernel
from acl_py.kernels.ranking import best, top
from acl_py.kernels.ranking import reference as references
from acl_py.kernels.ranking.cases import ARG_MIN_MAX_CASES, TOP_K_CASES
from acl_py.kernels.ranking.config import ArgMinMaxConfig, TopKConfig
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor

C = TypeVar("C", ArgMinMaxConfig, TopKConfig)


class _Ranking(Kernel[C]):
    @staticmethod
    def followed_axes(config: Any) -> Mapping[str, Sequence[int | None]]:
        axis: int = config.axis % config.src.rank
        kept: bool = config.dst.rank == config.src.rank
        return {"src": [*range(axis), None, *range(axis + kept, config.dst.rank)]}

    def run_op(  # type: ignore[override]
        self,
        src: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((src, dst), window, queue, wait_for)


class ArgMinMaxKernel(_Ranking[ArgMinMaxConfig]):
    """`numpy.argmax` or `numpy.argmin` along an axis, as int64. NaN wins both, and -0 equals +0.

    Attributes of `validate` and `configure`:
        operation: "max" or "min".
        axis: The axis to search. It may be negative.
        keepdims: Keep that axis in dst, with size 1.
        select_last_index: Of equal extremes, give the last and not the first.
    """

    validate, configure = entry_points(ArgMinMaxConfig)
    reference = staticmethod(references.arg_min_max)
    variants = best.VARIANTS
    cases = ARG_MIN_MAX_CASES


class TopKKernel(_Ranking[TopKConfig]):
    """The positions of the k largest or smallest elements along an axis, best first, as int64.

    Of equal elements the earlier comes first. NaN is larger than any number, and -0 equals +0.
    `LookupTableKernel` turns the positions into values.

    Attributes of `validate` and `configure`:
        k: From 0 to the length of the axis.
        axis: The axis to search. It may be negative.
        largest: False gives the smallest.
    """

    validate, configure = entry_points(TopKConfig)
    reference = staticmethod(references.top_k)
    variants = top.VARIANTS
    cases = TOP_K_CASES

    @staticmethod
    def uncut_axes(config: TopKConfig) -> Collection[int]:
        return (config.axis % config.src.rank,)
