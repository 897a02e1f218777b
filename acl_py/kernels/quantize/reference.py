"""Quantize and Dequantize in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.kernels.common.exact import Array, one_nan
from acl_py.kernels.common.references import native, require, require_axis, require_integers
from acl_py.kernels.common.saturation import round_saturated


def quantize(
    src: ArrayLike,
    scales: ArrayLike | None = None,
    zero_point: ArrayLike | None = None,
    *,
    scale: float | None = None,
    axis: int = 1,
    block_size: int = 0,
    out_dtype: DTypeLike | None = None,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src, dtype = native(src), _dtype(out_dtype, zero_point, "uint8")
    require(dtype.kind in "iu" and dtype.itemsize <= 2, f"cannot quantize to {dtype}")
    steps = _spread(_scales(scales, scale, src.dtype), src, axis, block_size)
    zeros = _spread(_zero_point(zero_point, dtype), src, axis, block_size)
    with np.errstate(all="ignore"):
        return np.asarray(round_saturated(src.astype(steps.dtype) / steps, zeros, dtype), order="C")


def dequantize(
    src: ArrayLike,
    scales: ArrayLike | None = None,
    zero_point: ArrayLike | None = None,
    *,
    scale: float | None = None,
    axis: int = 1,
    block_size: int = 0,
    out_dtype: DTypeLike | None = None,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src, dtype = native(src), _dtype(out_dtype, scales, "float32")
    is_small = src.dtype.kind in "iu" and src.itemsize <= 2
    require(is_small or src.dtype == np.int32, f"cannot dequantize {src.dtype}")
    steps = _spread(_scales(scales, scale, dtype), src, axis, block_size)
    zeros = _spread(_zero_point(zero_point, src.dtype), src, axis, block_size)
    with np.errstate(all="ignore"):
        product = (src.astype(np.int64) - zeros).astype(steps.dtype) * steps
        return np.asarray(one_nan(product.astype(dtype)), order="C")


def _dtype(named: DTypeLike | None, like: ArrayLike | None, default: str) -> DType:
    if named is None:
        return np.dtype(default) if like is None else native(like).dtype
    require(isinstance(named, str | type | np.dtype), f"{named!r} is not a dtype")
    return as_dtype(named)


def _scales(scales: ArrayLike | None, scale: Any, dtype: DType) -> Array:
    """In the dtype that is computed in."""
    require(dtype.kind == "f", f"{dtype} is not a float")
    require((scales is None) != (scale is None), "give either scale or scales")
    with np.errstate(all="ignore"):
        if scales is not None:
            require(native(scales).dtype == dtype, f"scales must be {dtype}")
            return native(scales).astype(np.promote_types(dtype, np.float32))
        require(np.asarray(scale).dtype.kind in "iuf" and not np.ndim(scale), "scale is no number")
        rounded = np.array(scale, np.promote_types(dtype, np.float32))
    require(np.isfinite(rounded) and rounded != 0, f"cannot scale by {scale}")
    return rounded


def _zero_point(given: ArrayLike | None, dtype: DType) -> Array:
    zeros = np.zeros((), dtype) if given is None else native(given)
    require(zeros.dtype == dtype, f"zero_point must be {dtype}")
    return zeros


def _spread(values: Array, src: Array, axis: int, block_size: int) -> Array:
    """The values in a shape that broadcasts against src."""
    require_integers(axis=axis, block_size=block_size)
    require(block_size >= 0, f"block_size is {block_size}")
    if not values.ndim:
        return values
    axis = require_axis(axis, src)
    shape, size = list(src.shape), src.shape[axis]
    shape[axis] = len(range(0, size, block_size or 1))
    expected = tuple(shape) if block_size else (size,)
    require(values.shape == expected, f"got shape {values.shape}, expected {expected}")
    if block_size:
        return values.take(np.arange(size) // min(block_size, size or 1), axis)
    return values.reshape(size, *[1] * (src.ndim - 1 - axis))
