"""The function `lookup_table`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.functions.repeating import repeatable
from acl_py.kernels.indices import Bounds
from acl_py.kernels.lookup import LookupTableKernel
from acl_py.kernels.lookup.config import AxisName

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def lookup_table(
    src: Any,
    indices: Any,
    *,
    axis: int | AxisName,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """The values of `src` that `indices` picks along an axis, as `numpy.take_along_axis` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers, or floats to truncate toward zero, with as many axes as `src`.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `LookupTableKernel`'s attributes, with NumPy's habits as defaults.
    """
    from acl_py.functions.call import Call

    call = Call(src, indices, out=out, device=device)
    operands = call.operand(src), call.operand(indices)
    return call.finish(
        LookupTableKernel, *operands, axis=axis, bounds=bounds, wrap_negative=wrap_negative
    )
