"""ShuffleChannels: interleave the groups of an axis."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from acl_py.kernels.kernel import Kernel
from acl_py.kernels.shuffle.cases import CASES
from acl_py.kernels.shuffle.config import ShuffleChannelsConfig
from acl_py.kernels.shuffle.reference import reference
from acl_py.kernels.shuffle.variants import VARIANTS
from acl_py.kernels.signatures import entry_points
from acl_py.window import Window

if TYPE_CHECKING:
    from pyopencl import CommandQueue, Event

    from acl_py.runtime.tensor import Tensor


class ShuffleChannelsKernel(Kernel[ShuffleChannelsConfig]):
    """Along an axis of length C, `dst[j] = src[(j % group) * (C // group) + j // group]`.

    Attributes of `validate` and `configure`:
        group: How many groups src's axis is made of. It must divide C.
        axis: The axis to shuffle. A negative one counts from the last.
    """

    validate, configure = entry_points(ShuffleChannelsConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def uncut_axes(config: ShuffleChannelsConfig) -> Collection[int]:
        return (config.axis % config.src.rank,)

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
