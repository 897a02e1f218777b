"""The convolutions in plain NumPy."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.epilogue import Epilogue, apply_epilogue
from acl_py.kernels.common.exact import dot, widened
from acl_py.kernels.common.product.quantized import centred, requantized, stretched
from acl_py.kernels.common.references import native, require, require_integers, require_sliding


def reference(
    src: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    stride: Any = 1,
    dilation: Any = 1,
    pad_before: Any = 0,
    pad_after: Any = 0,
    groups: int = 1,
    epilogue: Epilogue | None = None,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src, weight = floats(src, weight)
    total = _convolved(
        widened(src), widened(weight), groups, stride, dilation, pad_before, pad_after
    )
    return finished(total, bias, src.dtype, epilogue)


def quantized_reference(
    src: ArrayLike,
    weight: ArrayLike,
    bias: ArrayLike | None = None,
    src_zero: ArrayLike | None = None,
    weight_zero: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    dst_zero: ArrayLike | None = None,
    *,
    stride: Any = 1,
    dilation: Any = 1,
    pad_before: Any = 0,
    pad_after: Any = 0,
    groups: int = 1,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src, weight = native(src), native(weight)
    values, weights = (
        centred(src, src_zero, (1,)),
        centred(weight.T, weight_zero, weight.shape[:1]).T,
    )
    total = _convolved(values, weights, groups, stride, dilation, pad_before, pad_after)
    total = total + _per_channel(bias, np.int32, total)
    scale = None if scale is None else _per_channel(scale, np.float32, total)
    return requantized(total, scale, dst_zero, src.dtype)


def floats(src: ArrayLike, weight: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    src, weight = native(src), native(weight)
    is_float = src.dtype.kind == "f"
    require(is_float and src.dtype == weight.dtype, f"src is {src.dtype}, weight {weight.dtype}")
    return src, weight


def require_groups(groups: int, *channels: int) -> None:
    require_integers(groups=groups)
    require(1 <= groups < 2**31, f"groups is {groups}")
    require(not any(each % groups for each in channels), f"{channels} are not in {groups} groups")


def finished(
    total: NDArray[Any], bias: ArrayLike | None, dtype: Any, epilogue: Epilogue | None
) -> NDArray[Any]:
    with np.errstate(all="ignore"):
        biased = total + widened(_per_channel(bias, dtype, total))
        return apply_epilogue(epilogue, biased.astype(dtype))


def weighted(
    src: NDArray[Any], weight: NDArray[Any], groups: int, indices: Sequence[NDArray[Any]]
) -> NDArray[Any]:
    """The dot product of each window with each filter of `weight`, which is laid out as for dst.

    `indices` has, for each spatial axis, the index into src of each tap of each place.
    """
    places, channels = [len(each) for each in indices], weight.shape[1]
    shape = (len(src), len(weight), *places)
    if not math.prod(shape) or not weight.size:
        return np.zeros(shape, src.dtype)
    windows = np.pad(src, [(0, 0), (0, 0), *[(0, 1)] * len(indices)])  # the last stands for padding
    for axis, index in reversed(list(enumerate(indices, 2))):
        windows = windows.take(np.where((index >= 0) & (index < src.shape[axis]), index, -1), axis)
    windows = windows.reshape(len(src), groups, channels, *windows.shape[2:])
    order = (0, 1, *range(3, windows.ndim, 2), *range(4, windows.ndim, 2), 2)
    rows = windows.transpose(order).reshape(len(src), groups, 1, math.prod(places), -1)
    filters = np.moveaxis(weight, 1, -1).reshape(groups, len(weight) // groups, 1, -1)
    return dot(rows, filters).reshape(shape)


def _convolved(src: NDArray[Any], weight: NDArray[Any], groups: int, *sliding: Any) -> NDArray[Any]:
    require(weight.ndim == src.ndim, f"src is {src.shape} and weight is {weight.shape}")
    axes = require_sliding(src.shape, weight.shape[2:], *sliding)
    require_groups(groups, src.shape[1], len(weight))
    require(src.shape[1] == weight.shape[1] * groups, f"{weight.shape} does not fit {src.shape}")
    indices = [
        np.arange(-before, size + after - (taps - 1) * apart, stride)[:, None]
        + np.arange(taps) * apart
        for size, taps, stride, apart, before, after in axes
    ]
    return weighted(src, weight, groups, indices)


def _per_channel(values: ArrayLike | None, dtype: Any, total: NDArray[Any]) -> NDArray[Any]:
    return stretched(values, dtype, total.shape[1:2]).reshape(
        total.shape[1], *[1] * (total.ndim - 2)
    )
