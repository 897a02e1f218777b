"""LookupTable: pick values along an axis, by an index for each element of dst."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from acl_py.kernels.indices import bounds_guard
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.lookup.cases import CASES
from acl_py.kernels.lookup.config import LookupTableConfig, table_axes, table_length
from acl_py.kernels.lookup.reference import reference
from acl_py.kernels.lookup.variants import VARIANTS
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


class LookupTableKernel(Kernel[LookupTableConfig]):
    """`numpy.take_along_axis`, with its broadcasting. Indices are integers or floats.

    Attributes of `validate` and `configure`:
        axis: An integer or, at rank 4, "batch", "feature", "y" or "x". With "xyf", src is
            (B, F, Y, X), indices and dst are (B, 1, 1, K), and an index counts through F, Y, X.
        bounds: What an index outside the axis does: "skip" gives zero, "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(LookupTableConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    guard = bounds_guard(lambda config: (table_length(config),))

    @staticmethod
    def followed_axes(config: LookupTableConfig) -> Mapping[str, Sequence[int | None]]:
        picked = table_axes(config)
        return {"src": [None if axis in picked else axis for axis in range(config.src.rank)]}

    def run_op(  # type: ignore[override]
        self,
        src: Tensor,
        indices: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((src, indices, dst), window, queue, wait_for)
