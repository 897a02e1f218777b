"""The two gathers in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.axis_references import require_axis, require_integers
from acl_py.kernels.references import native, positions, require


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


def gather_nd(
    src: ArrayLike,
    indices: ArrayLike,
    *,
    batch_dims: int = 0,
    bounds: str = "skip",
    wrap_negative: bool = False,
) -> NDArray[Any]:
    """`dst[p] = src[p[:batch_dims] + tuple(indices[p])]`, or zeros if that index is skipped."""
    src, indices = native(src), native(indices)
    require_integers(batch_dims=batch_dims)
    require(indices.dtype.kind in "iu", f"indices must be integers, got {indices.dtype}")
    require(0 <= batch_dims < indices.ndim, f"batch_dims={batch_dims} for shape {indices.shape}")
    end = batch_dims + indices.shape[-1]
    require(
        batch_dims < end <= src.ndim and indices.shape[:batch_dims] == src.shape[:batch_dims],
        f"indices of shape {indices.shape} cannot index shape {src.shape}",
    )
    at, kept = positions(indices, src.shape[batch_dims:end], bounds, wrap_negative)
    at, kept = at[np.newaxis], np.asarray(kept[np.newaxis].all(axis=-1))  # a lone index has no axis
    result = np.zeros(kept.shape + src.shape[end:], src.dtype)
    batch = np.nonzero(kept)[1 : 1 + batch_dims]
    result[kept] = src[(*batch, *at[kept].T)]
    return result.reshape(result.shape[1:])
