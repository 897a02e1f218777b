"""ArgMinMax and TopK in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.axis_references import require_axis, require_integers
from acl_py.kernels.references import native, require, require_flags


def arg_min_max(
    src: ArrayLike,
    *,
    operation: str = "max",
    axis: int = 0,
    keepdims: bool = False,
    select_last_index: bool = False,
) -> NDArray[np.int64]:
    """`numpy.argmax` or `numpy.argmin`, searching from the end with `select_last_index`."""
    src = native(src)
    axis = require_axis(axis, src)
    require(operation in ("max", "min"), f"unknown operation {operation!r}")
    require_flags(keepdims=keepdims, select_last_index=select_last_index)
    require(src.shape[axis], f"axis {axis} of shape {src.shape} is empty")
    search: Any = np.argmax if operation == "max" else np.argmin
    found = search(np.flip(src, axis) if select_last_index else src, axis, keepdims=bool(keepdims))
    return np.array(
        src.shape[axis] - 1 - found if select_last_index else found, np.int64, order="C"
    )


def top_k(src: ArrayLike, *, k: int, axis: int = -1, largest: bool = True) -> NDArray[np.int64]:
    """The first `k` positions of a stable sort, in which NaN is larger than any number."""
    src = native(src)
    axis = require_axis(axis, src)
    require_integers(k=k)
    require_flags(largest=largest)
    length = src.shape[axis]
    require(0 <= k <= length, f"k={k} for an axis of {length}")
    rows = np.moveaxis(src, axis, -1)
    if largest:  # read backwards, a rising sort of the reversed row has ties in their first order
        order = length - 1 - np.argsort(rows[..., ::-1], kind="stable")[..., ::-1][..., :k]
    else:
        order = np.argsort(rows, kind="stable")[..., :k]
    return np.array(np.moveaxis(order, -1, axis), np.int64, order="C")
