"""SearchSorted: where each value belongs in a sorted sequence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from acl_py.kernels.kernel import Kernel
from acl_py.kernels.search_sorted.cases import CASES
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.kernels.search_sorted.reference import reference
from acl_py.kernels.search_sorted.variants import VARIANTS
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


class SearchSortedKernel(Kernel[SearchSortedConfig]):
    """`numpy.searchsorted` along the last axis of `sorted_sequence`.

    A 1-D sequence serves values of any shape. Otherwise each row serves the same row of `values`.
    NaN sorts last, and -0 equals +0. An unsorted sequence gives some position from 0 to its length.

    Attributes of `validate` and `configure`:
        right: Give the position after equal elements, not before them.
        out_dtype: int32 or int64. By default dst's dtype, or int64 if dst is left out.
    """

    validate, configure = entry_points(SearchSortedConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def followed_axes(config: SearchSortedConfig) -> Mapping[str, Sequence[int | None]]:
        return {"sorted_sequence": [*range(config.sorted_sequence.rank - 1), None]}

    def run_op(  # type: ignore[override]
        self,
        sorted_sequence: Tensor,
        values: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((sorted_sequence, values, dst), window, queue, wait_for)
