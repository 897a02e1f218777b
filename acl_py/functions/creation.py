"""New Tensors, whatever kind the arguments are. Their dtypes default as NumPy's do."""

import math
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Call, DeviceLike
from acl_py.functions._support.views import dense, integers
from acl_py.functions.cumulative import cumsum
from acl_py.functions.shape import astype, full
from acl_py.functions.unary import floor
from acl_py.runtime.device import as_device
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo

Size: TypeAlias = int | Iterable[int]


def asarray(
    src: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None, copy: bool | None = None
) -> Tensor:
    """`src` as a Tensor, in the same memory if it is on the device already and has the dtype.

    Args:
        dtype: An array is cast as by `astype`, and a list or a Python scalar as by NumPy.
        copy: True always copies, and False raises ValueError where a copy is needed.
    """
    call, wanted = Call(device), None if dtype is None else as_dtype(dtype)
    is_plain = wanted is not None and type(src) in (int, float, list, tuple)
    source = call.read(np.asarray(src, wanted) if is_plain else src)
    wanted = as_dtype(source.dtype) if wanted is None else wanted
    is_there = isinstance(source, Tensor) and source.device is call.device
    if copy is False and not (is_there and source.dtype == wanted):
        raise ValueError(f"copy is False, and this is not {wanted} on {call.device.name} already")
    if not (isinstance(source, Tensor) and is_there):
        source, copy = Tensor.from_numpy(source, device=call.device), False
    result: Tensor = astype(source, wanted) if copy or source.dtype != wanted else source
    return result


def empty(shape: Size, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """A row-major Tensor of whatever its memory held."""
    wanted = as_dtype(np.float64 if dtype is None else dtype)
    return Tensor.empty(dense(integers(shape), wanted), device=device)


def zeros(shape: Size, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """A Tensor of zeros."""
    return _filled(empty(shape, dtype, device=device), 0)


def ones(shape: Size, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """A Tensor of ones."""
    return _filled(empty(shape, dtype, device=device), 1)


def empty_like(src: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """`empty`, with the shape of `src`, and by default its dtype and device."""
    call = Call(device)
    source = call.read(src)
    return empty(source.shape, source.dtype if dtype is None else dtype, device=call.device)


def zeros_like(src: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """`zeros`, with the shape of `src`, and by default its dtype and device."""
    return full_like(src, 0, dtype, device=device)


def ones_like(src: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None) -> Tensor:
    """`ones`, with the shape of `src`, and by default its dtype and device."""
    return full_like(src, 1, dtype, device=device)


def full_like(
    src: Any, fill_value: Any, dtype: DTypeLike | None = None, *, device: DeviceLike = None
) -> Tensor:
    """One value, in the shape of `src`, and by default its dtype and device."""
    return _filled(empty_like(src, dtype, device=device), fill_value)


def arange(
    start: Any,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: DeviceLike = None,
) -> Tensor:
    """From `start` up to `stop`, or from 0 up to `start`, with the bits of `numpy.arange`."""
    start, stop, step = map(_number, (0, start, step) if stop is None else (start, stop, step))
    is_whole = float not in map(type, (start, stop, step))
    wanted = as_dtype((np.int64 if is_whole else np.float64) if dtype is None else dtype)
    if wanted.kind == "b":
        raise TypeError("arange counts in integers or floats, got dtype bool")
    if step == 0 or not math.isfinite(steps := (stop - start) / step):
        raise ValueError(f"steps of {step} never lead from {start} to {stop}")
    count = max(-((start - stop) // step) if is_whole else math.ceil(steps), 0)
    # NumPy goes on by the difference of the first two elements, once those have been rounded.
    head = np.array([start, start + step][:count], wanted)
    work = np.promote_types(wanted, np.float32) if wanted.kind == "f" else wanted
    first, second = np.resize(head, 2).astype(work)
    with np.errstate(all="ignore"):
        delta = second - first
        again = (np.arange(2, dtype=work) * delta + first).astype(wanted)
    result = asarray(_counting(count, work, device), work)
    result = asarray(result if (first, delta) == (0, 1) else result * delta + first, wanted)
    for at, value in enumerate(head):
        if value.tobytes() != again[at].tobytes() or (value == 0 and np.signbit(value)):
            result[at] = value
    return result


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike = None,
) -> Tensor:
    """`num` evenly spaced numbers, worked out in float64 as `numpy.linspace` does."""
    first, last, count = float(_number(start)), float(_number(stop)), operator.index(num)
    if count < 0:
        raise ValueError(f"num cannot be negative, got {count}")
    wanted, gaps = as_dtype(np.float64 if dtype is None else dtype), max(count - bool(endpoint), 1)
    numbers, span = arange(count, dtype=np.float64, device=device), last - first
    result = (numbers * (span / gaps) if span / gaps else numbers / gaps * span) + first
    if endpoint and count > 1:
        result[-1] = last
    return asarray(floor(result) if wanted.kind in "iu" else result, wanted)


def _filled(tensor: Tensor, value: Any) -> Tensor:
    full(tensor.shape, value, out=tensor)
    return tensor


def _number(value: Any) -> Any:
    """As a Python int or float."""
    array = np.asarray(value)
    if type(value) is not int and (array.ndim or array.dtype.kind not in "biuf"):
        raise TypeError(f"expected one real number, got {array.dtype} of shape {array.shape}")
    return float(array) if array.dtype.kind == "f" else int(array)


def _counting(count: int, dtype: DType, device: DeviceLike) -> Any:
    """0, 1, 2 and so on, in `dtype` if that is one of the two that indices have."""
    whole = as_dtype(np.int32 if count < 2**31 and dtype.itemsize < 8 else np.int64)
    one = Call(as_device(device)).upload(np.ones((), whole))
    return cumsum(one._view(TensorInfo((count,), whole, strides=(0,))), 0, whole, exclusive=True)
