"""The functions `argmax`, `argmin` and `top_k`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.functions.repeating import repeatable
from acl_py.kernels.lookup import LookupTableKernel
from acl_py.kernels.ranking import ArgMinMaxKernel, TopKKernel

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def argmax(
    src: Any,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    select_last_index: bool = False,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """The int64 position of the largest element along an axis, as `numpy.argmax` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: With None, the position counts through all of `src` in row-major order.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ArgMinMaxKernel`'s attributes.
    """
    return _find("max", src, axis, keepdims, select_last_index, out, device)


@repeatable
def argmin(
    src: Any,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    select_last_index: bool = False,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """The int64 position of the smallest element, as `numpy.argmin` gives. See `argmax`."""
    return _find("min", src, axis, keepdims, select_last_index, out, device)


def _find(
    operation: str,
    src: Any,
    axis: int | None,
    keepdims: bool,
    select_last_index: bool,
    out: Any,
    device: Device | str | None,
) -> Any:
    from acl_py.functions.call import Call
    from acl_py.functions.shaping import flattened

    call = Call(src, out=out, device=device)
    source = call.operand(src)
    if axis is None:
        kept = len(source.shape) if isinstance(keepdims, bool | np.bool_) and keepdims else None
        source, axis = flattened(call, source, kept or 1), -1
        if kept == 0:  # a scalar has no axis to keep
            keepdims = False
    attributes = {"axis": axis, "keepdims": keepdims, "select_last_index": select_last_index}
    return call.finish(ArgMinMaxKernel, source, operation=operation, **attributes)


def top_k(
    src: Any,
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    out: tuple[Any, Any] | None = None,
    device: Device | str | None = None,
) -> tuple[Any, Any]:
    """The k largest or smallest elements along an axis, best first, and their int64 positions.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        out: A pair that receives the values and the positions. Either may be None, and either may
            overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `TopKKernel`'s attributes.
    """
    from acl_py.functions.call import Call, dense, info_of
    from acl_py.runtime.tensor import Tensor

    if out is not None and not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError(f"out must be a pair (values, positions), got {type(out).__name__}")
    outs = out or (None, None)
    for_values, for_positions = (Call(src, *outs, out=each, device=device) for each in outs)
    source = for_values.operand(src)
    kernel = for_values.kernel(TopKKernel, info_of(source), k=k, axis=axis, largest=largest)
    info = kernel.config.operands["dst"]
    first, second = for_values.target(dense(info.sizes, source.dtype)), for_positions.target(info)
    if (first is not None and second is not None and first._shares_memory(second)) or (
        all(isinstance(each, np.ndarray) for each in outs) and np.shares_memory(*outs)
    ):
        raise ValueError("the two arrays of out share memory")
    resident, positions = for_values.upload(source), Tensor.empty(info, device=for_values.device)
    kernel.run_op(resident, positions)
    values = for_values.finish(LookupTableKernel, resident, positions, axis=axis)
    return values, for_positions.deliver(positions)
