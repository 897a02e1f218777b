"""ScatterElements: write or reduce single elements into dst along one axis."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from acl_py.kernels.clear import ZERO_INIT
from acl_py.kernels.indices import bounds_guard
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.scatter_elements.cases import CASES
from acl_py.kernels.scatter_elements.config import ScatterElementsConfig
from acl_py.kernels.scatter_elements.reference import reference
from acl_py.kernels.scatter_elements.variants import VARIANTS
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


class ScatterElementsKernel(Kernel[ScatterElementsConfig]):
    """ONNX's ScatterElements, in place: an update goes to its own position, with the coordinate
    along `axis` replaced by its index.

    Attributes of `validate` and `configure`:
        axis: The axis of dst that the indices pick along. It may be negative.

    The other attributes, and the order of the updates, are as in `ScatterKernel`.
    """

    validate, configure = entry_points(ScatterElementsConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES
    preludes = (ZERO_INIT,)
    guard = bounds_guard(lambda config: (config.dst.shape[config.axis],))

    @staticmethod
    def uncut_axes(config: ScatterElementsConfig) -> Collection[int]:
        sizes = enumerate(zip(config.indices.shape, config.dst.shape, strict=True))
        return {config.axis % config.dst.rank} | {axis for axis, (n, m) in sizes if n != m}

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
