"""Gather and GatherND: read blocks of src at indexed places."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeVar

from acl_py.kernels.gather import reference as references
from acl_py.kernels.gather.cases import GATHER_CASES, GATHER_ND_CASES
from acl_py.kernels.gather.config import GatherConfig, GatherNDConfig
from acl_py.kernels.gather.variants import VARIANTS, followed_axes
from acl_py.kernels.indices import bounds_guard
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor

C = TypeVar("C", GatherConfig, GatherNDConfig)


class _Gather(Kernel[C]):
    variants = VARIANTS
    followed_axes = staticmethod(followed_axes)
    guard = bounds_guard(lambda config: tuple(config.src.shape[a] for a in config.indexed_axes))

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


class GatherKernel(_Gather[GatherConfig]):
    """`numpy.take`, and ONNX's Gather: the axes of indices take the place of one axis of src.

    Attributes of `validate` and `configure`:
        axis: The axis of src that the indices pick along. It may be negative.
        bounds: What an index outside the axis does: "skip" (zeros), "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(GatherConfig)
    reference = staticmethod(references.gather)
    cases = GATHER_CASES


class GatherNDKernel(_Gather[GatherNDConfig]):
    """ONNX's GatherND: `dst[p] = src[p[:batch_dims] + tuple(indices[p])]`.

    Attributes of `validate` and `configure`:
        batch_dims: How many leading axes src and indices share.
        bounds: What an index outside its axis does: "skip" (zeros), "clip" or "raise".
        wrap_negative: Add the axis length, once, to a negative index.
    """

    validate, configure = entry_points(GatherNDConfig)
    reference = staticmethod(references.gather_nd)
    cases = GATHER_ND_CASES
