"""GatherND in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, positions, require, require_integers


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
