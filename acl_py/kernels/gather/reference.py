"""Gather in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py._moved import forward
from acl_py.kernels.common.references import native, positions, require, require_axis


def gather(
    src: ArrayLike,
    indices: ArrayLike,
    *,
    axis: int = 0,
    bounds: str = "skip",
    wrap_negative: bool = False,
) -> NDArray[Any]:
    """`numpy.take`, with zeros for the indices that are skipped."""
    src, indices = native(src), native(indices)
    axis = require_axis(axis, src)
    require(indices.dtype.kind in "iu", f"indices must be integers, got {indices.dtype}")
    at, kept = positions(indices, src.shape[axis], bounds, wrap_negative)
    if not kept.all():  # send those to a slab of zeros past the end
        at = np.where(kept, at, src.shape[axis])
        src = np.pad(src, [(0, int(each == axis)) for each in range(src.ndim)])
    return np.array(np.take(src, at, axis), order="C", copy=None)


__getattr__ = forward(__name__)
