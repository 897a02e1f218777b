"""Plain NumPy that the references of row-wise operators share."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from acl_py.dtypes import DType
from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import native, require, require_axis


def require_axes(axes: object, array: Array) -> list[int]:
    """`axes`, counted from the start, in rising order."""
    if not isinstance(axes, tuple | list):
        raise ValueError(f"axes must be a tuple of integers, got {axes!r}")
    found = sorted(require_axis(axis, array) for axis in axes)
    require(len(set(found)) == len(found), f"{axes} repeats an axis")
    return found


def over_axes(combine: Callable[[Array], Array], array: Array, axes: Sequence[int]) -> Array:
    """What `combine` makes of each row, which it gets along its last axis. `axes` stay, as 1."""
    shape = [1 if axis in axes else size for axis, size in enumerate(array.shape)]
    rows = np.moveaxis(array, axes, range(-len(axes), 0))
    length = math.prod(array.shape[axis] for axis in axes)
    return np.asarray(combine(rows.reshape(math.prod(shape), length))).reshape(shape)


def require_floats(src: ArrayLike, *others: ArrayLike | None) -> Array:
    """src, if it holds floats, and those of `others` that are given have its dtype."""
    src = native(src)
    dtypes = [src.dtype, *(native(each).dtype for each in others if each is not None)]
    require(src.dtype.kind == "f" and len(set(dtypes)) == 1, f"{dtypes} are not one float dtype")
    return src


def require_finite(name: str, value: Any, least: float = -math.inf) -> float:
    is_real = isinstance(value, int | float | np.integer | np.floating) and type(value) is not bool
    require(is_real and math.isfinite(value) and value >= least, f"{name} cannot be {value!r}")
    return float(value)


def per_channel(values: ArrayLike | None, src: Array) -> Array | None:
    """A value for each index of src's axis 1, shaped to broadcast. A vector has one channel."""
    if values is None:
        return None
    values, channels = native(values), src.shape[1:2] or (1,)
    require(values.shape == channels, f"{values.shape} values for {channels} channels")
    return values.reshape(channels + (1,) * (src.ndim - 2))


def affine(y: Array, weight: ArrayLike | None, bias: ArrayLike | None, dtype: DType) -> Array:
    """What is stored for `y * weight + bias`. Either may be absent."""
    for combine, values in ((np.multiply, weight), (np.add, bias)):
        if values is not None:
            y = combine(y, np.broadcast_to(widened(native(values)), y.shape))
    return np.array(one_nan(np.asarray(y).astype(dtype)), order="C")
