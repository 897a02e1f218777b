"""Functions that reduce axes. Here `sum`, `min`, `max`, `any` and `all` are not Python's."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import as_dtype
from acl_py.functions._support.call import Array, Call, DeviceLike, Run, info_of
from acl_py.functions._support.function import function
from acl_py.kernels.arg_min_max import ArgMinMaxKernel
from acl_py.kernels.reduction import ReductionKernel

Axes: TypeAlias = int | tuple[int, ...] | None


@function
def sum(
    src: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The pairwise sum along some axes, with `numpy.sum`'s dtypes. See `ReductionKernel`.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: One axis or several. With None, all of them.
        dtype: src is cast to this first, and the result has it. By default that is src's own,
            except that integers and bools become int64, or uint64 if they are unsigned.
        keepdims: Keep the reduced axes, with size 1.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    call = Call(device, out)
    return _accumulate(call, "sum", call.read(src), axis, dtype, keepdims)


@function
def prod(
    src: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The pairwise product along some axes, with `numpy.prod`'s dtypes. See `sum`."""
    call = Call(device, out)
    return _accumulate(call, "product", call.read(src), axis, dtype, keepdims)


@function
def mean(
    src: Any,
    axis: Axes = None,
    dtype: DTypeLike | None = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The sum over the count. By default, integers and bools give float64. See `sum`."""
    call = Call(device, out)
    source = call.read(src)
    if dtype is None and source.dtype.kind != "f":
        dtype = np.float64
    source = source if dtype is None else call.convert(source, as_dtype(dtype))
    return call.finish(ReductionKernel, source, **_attributes("mean", axis, keepdims))


@function
def min(
    src: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The smallest element, or NaN if there is one. Raises ValueError for none. See `sum`."""
    call = Call(device, out)
    return _extreme(call, "min", call.read(src), axis, keepdims)


@function
def max(
    src: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The largest element, or NaN if there is one. Raises ValueError for none. See `sum`."""
    call = Call(device, out)
    return _extreme(call, "max", call.read(src), axis, keepdims)


@function
def any(
    src: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """Whether some element along the axes is other than zero. See `sum`."""
    call = Call(device, out)
    return call.finish(ReductionKernel, call.read(src), **_attributes("any", axis, keepdims))


@function
def all(
    src: Any,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """Whether every element along the axes is other than zero. See `sum`."""
    call = Call(device, out)
    return call.finish(ReductionKernel, call.read(src), **_attributes("all", axis, keepdims))


@function
def argmax(
    src: Any,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    select_last_index: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The int64 position of the largest element along an axis, as `numpy.argmax` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: With None, the position counts through all of `src` in row-major order.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ArgMinMaxKernel`'s attributes.
    """
    return _find("max", src, axis, keepdims, select_last_index, out, device)


@function
def argmin(
    src: Any,
    axis: int | None = None,
    *,
    keepdims: bool = False,
    select_last_index: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The int64 position of the smallest element, as `numpy.argmin` gives. See `argmax`."""
    return _find("min", src, axis, keepdims, select_last_index, out, device)


def _find(
    operation: str,
    src: Any,
    axis: int | None,
    keepdims: bool,
    select_last_index: bool,
    out: Any,
    device: DeviceLike,
) -> Run:
    call = Call(device, out)
    source = call.read(src)
    if axis is None:
        kept = len(source.shape) if isinstance(keepdims, bool | np.bool_) and keepdims else None
        ones = (1,) * ((kept or 1) - 1)
        source, axis = call.reshape(source, (*ones, math.prod(source.shape))), -1
        if kept == 0:  # a scalar has no axis to keep
            keepdims = False
    attributes = {"axis": axis, "keepdims": keepdims, "select_last_index": select_last_index}
    return call.finish(ArgMinMaxKernel, source, operation=operation, **attributes)


def _attributes(operation: str, axis: Axes, keepdims: bool) -> dict[str, Any]:
    axes = (axis,) if isinstance(axis, int | np.integer) else axis
    return {"operation": operation, "axes": axes, "keepdims": keepdims}


def _accumulate(
    call: Call, operation: str, src: Array, axis: Axes, dtype: DTypeLike | None, keepdims: bool
) -> Run:
    promoted = {"f": as_dtype(src.dtype), "u": np.uint64}.get(src.dtype.kind, np.int64)
    promote = dtype is None or as_dtype(dtype) == promoted
    if not promote:
        src = call.convert(src, as_dtype(dtype))
        if src.dtype == bool:
            operation = "any" if operation == "sum" else "all"
    attributes = _attributes(operation, axis, keepdims)
    return call.finish(ReductionKernel, src, promote=promote, **attributes)


def _extreme(call: Call, operation: str, src: Array, axis: Axes, keepdims: bool) -> Run:
    attributes = _attributes(operation, axis, keepdims)
    if 0 in src.shape:
        axes = call.kernel(ReductionKernel, info_of(src), **attributes).config.axes
        if axes is None or 0 in (src.shape[each] for each in axes):
            raise ValueError(
                f"there is no {operation} of no elements: src has shape {src.shape}, and axis is "
                f"{axis}"
            )
    return call.finish(ReductionKernel, src, **attributes)
