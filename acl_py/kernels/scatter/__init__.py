"""Scatter: write or reduce blocks into dst at indexed places."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from acl_py.kernels.clear import ZERO_INIT
from acl_py.kernels.indices import bounds_guard
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.scatter.cases import CASES
from acl_py.kernels.scatter.config import ScatterConfig
from acl_py.kernels.scatter.reference import reference
from acl_py.kernels.scatter.variants import VARIANTS
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


class ScatterKernel(Kernel[ScatterConfig]):
    """ScatterND, in place: `dst[tuple(indices[i])] = reduction(dst[...], updates[i])`.

    The result is that of a loop over the indices in row-major order, rounding to the dtype at each
    step. So the last update wins, and a float sum is the same on every run and device.

    Attributes of `validate` and `configure`:
        reduction: "update", "add", "sub", "mul", "min", "max" or "mean". A mean counts dst's own
            value as one term, and is rounded to the dtype only at the end.
        zero_init: Clear dst first.
        bounds: What an index outside its axis does: "skip", "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
        ordered: False allows any order, which can be faster for float sums.
    """

    validate, configure = entry_points(ScatterConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    preludes = (ZERO_INIT,)
    guard = bounds_guard(lambda config: config.dst.shape[: config.indices.shape[-1]])

    @staticmethod
    def uncut_axes(config: ScatterConfig) -> Collection[int]:
        return range(config.indices.shape[-1] or config.dst.rank)

    @staticmethod
    def followed_axes(config: ScatterConfig) -> Mapping[str, Sequence[int | None]]:
        return {"indices": [None] * config.indices.rank}

    def run_op(  # type: ignore[override]
        self,
        updates: Tensor,
        indices: Tensor,
        dst: Tensor,
        *,
        window: Window | None = None,
        queue: CommandQueue | None = None,
        wait_for: Iterable[Event] | None = None,
    ) -> Event:
        return self._dispatcher.run((updates, indices, dst), window, queue, wait_for)
