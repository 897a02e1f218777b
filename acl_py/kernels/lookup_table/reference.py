"""LookupTable in plain NumPy."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, positions, require, require_axis

_NAMES = ("batch", "feature", "y", "x")


def reference(
    src: ArrayLike,
    indices: ArrayLike,
    *,
    axis: int | str = "xyf",
    bounds: str = "skip",
    wrap_negative: bool = False,
) -> NDArray[Any]:
    """The values that `indices` picks, as a new array."""
    src, indices = native(src), native(indices)
    shapes = f"src of shape {src.shape} and indices of shape {indices.shape}"
    require(indices.dtype.kind != "b", "indices must be integers or floats, got bool")
    require(indices.ndim == src.ndim, f"{shapes} differ in rank")
    if isinstance(axis, str):
        require(axis in ("xyf", *_NAMES) and src.ndim == 4, f"{shapes} have no axis {axis!r}")
        if axis == "xyf":
            require(indices.shape[:3] == (len(src), 1, 1), f"{shapes} do not match along 'xyf'")
            src, axis = src.reshape(len(src), 1, 1, math.prod(src.shape[1:])), "x"
        axis = _NAMES.index(axis)
    axis = require_axis(axis, src)

    stretched = list(src.shape)
    stretched[axis] = 1
    shape = np.broadcast_shapes(tuple(stretched), indices.shape)
    at, kept = positions(indices, src.shape[axis], bounds, wrap_negative)
    if src.size == 0 or 0 in shape:
        return np.zeros(shape, src.dtype)
    values = np.take_along_axis(src, at * kept, axis)
    values[np.broadcast_to(~kept, shape)] = 0
    return values
