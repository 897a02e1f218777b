"""TopK in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import (
    native,
    require,
    require_axis,
    require_flags,
    require_integers,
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


def top_k_values(
    src: ArrayLike, *, k: int, axis: int = -1, largest: bool = True
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The elements at `top_k`'s positions, and those positions."""
    positions = top_k(src, k=k, axis=axis, largest=largest)
    return np.take_along_axis(native(src), positions, axis), positions
