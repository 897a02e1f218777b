"""The function `shuffle_channels`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.functions.repeating import repeatable
from acl_py.kernels.shuffle import ShuffleChannelsKernel

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def shuffle_channels(
    src: Any, *, group: int, axis: int = 1, out: Any = None, device: Device | str | None = None
) -> Any:
    """`src` with an axis cut into `group` equal parts, and those interleaved.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        group: The number of parts. It must divide the length of the axis.
        axis: The axis to shuffle. A negative one counts from the last.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    from acl_py.functions.call import Call

    call = Call(src, out=out, device=device)
    return call.finish(ShuffleChannelsKernel, call.operand(src), group=group, axis=axis)
