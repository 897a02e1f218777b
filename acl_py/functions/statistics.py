"""Spreads and counts."""

import math
import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from acl_py.functions._support.call import Call, DeviceLike
from acl_py.functions.creation import asarray, zeros
from acl_py.functions.indexing import scatter
from acl_py.functions.reduction import Axes
from acl_py.functions.unary import sqrt
from acl_py.runtime.tensor import Tensor


def var(
    src: Any,
    axis: Axes = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """The summed squares about the mean, over the count less `correction`. See `mean`.

    `ddof` is NumPy's name for `correction`. float16 is worked out in float32.
    """
    return _spread(False, Call(device, out), src, axis, correction, ddof, keepdims)


def std(
    src: Any,
    axis: Axes = None,
    *,
    correction: float = 0,
    ddof: float = 0,
    keepdims: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """The square root of `var`."""
    return _spread(True, Call(device, out), src, axis, correction, ddof, keepdims)


def bincount(
    src: Any, weights: Any = None, minlength: int = 0, *, device: DeviceLike = None
) -> Any:
    """How often each integer occurs, as `numpy.bincount` gives. It waits to read their range.

    Args:
        src: Integers or bools along one axis, none of them negative.
        weights: One for each, to be summed in order and in float64.
        minlength: The least length of the result.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    call, length = Call(device), operator.index(minlength)
    source, amounts = call.read_indices(src), None if weights is None else call.read(weights)
    if source.dtype.kind not in "biu":
        raise TypeError(f"bincount counts integers, got {source.dtype}")
    if len(source.shape) != 1 or (amounts is not None and amounts.shape != source.shape):
        got = " and ".join(str(each.shape) for each in (source, amounts) if each is not None)
        raise ValueError(f"src needs one axis, and weights the same shape, got {got}")
    if length < 0:
        raise ValueError(f"minlength cannot be negative, got {length}")
    bins = call.upload(call.cast(source, np.dtype(np.uint8)) if source.dtype == bool else source)
    if bins.size:
        lowest, highest = bins.min(), bins.max()
        if int(lowest) < 0:
            raise ValueError(f"bincount cannot count the negative number {int(lowest)}")
        length = max(length, int(highest) + 1)
    totals = zeros(length, np.int64 if amounts is None else np.float64, device=call.device)
    updates: Tensor | int = 1 if amounts is None else asarray(call.upload(amounts), np.float64)
    scatter(totals, bins[:, None], updates, reduction="add", bounds="skip", out=totals)
    return call.deliver_all(totals)[0]


def _spread(
    root: bool, call: Call, src: Any, axis: Axes, correction: float, ddof: float, keepdims: bool
) -> Any:
    if correction and ddof:
        raise ValueError("correction and ddof are one argument: give one or the other")
    source = call.upload(call.read(src))
    dtype = source.dtype if source.dtype.kind == "f" else np.dtype(np.float64)
    axes = range(source.ndim) if axis is None else normalize_axis_tuple(axis, source.ndim)
    count = math.prod(source.shape[each] for each in axes) - float(correction or ddof)
    values = asarray(source, np.promote_types(dtype, np.float32))
    deviations = values - values.mean(axis, keepdims=True)
    variance = (deviations * deviations).sum(axis, keepdims=keepdims) / max(count, 0.0)
    result = asarray(sqrt(variance) if root else variance, dtype)
    call.target(result.info)  # which refuses an `out` that does not fit
    return call.deliver(result)
