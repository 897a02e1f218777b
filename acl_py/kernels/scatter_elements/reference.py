"""ScatterElements in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, positions, require, require_axis
from acl_py.kernels.scatter.reference import reference as scatter


def reference(
    updates: ArrayLike,
    indices: ArrayLike,
    dst: ArrayLike,
    *,
    axis: int = 0,
    reduction: str = "update",
    zero_init: bool = False,
    bounds: str = "skip",
    wrap_negative: bool = False,
    ordered: bool = True,
    include_self: bool = True,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array: Scatter's reference, on flat arrays."""
    updates, indices, dst = native(updates), native(indices), native(dst)
    axis = require_axis(axis, dst)
    require(indices.dtype.kind in "iu", f"indices must be integers, got {indices.dtype}")
    require(updates.shape == indices.shape, f"updates is {updates.shape}, not {indices.shape}")
    require(
        indices.ndim == dst.ndim and np.delete(np.less_equal(indices.shape, dst.shape), axis).all(),
        f"indices of shape {indices.shape} cannot index shape {dst.shape} along axis {axis}",
    )
    how: dict[str, Any] = {"reduction": reduction, "zero_init": zero_init, "ordered": ordered}
    how["include_self"] = include_self
    # With nothing to do, so that a meaningless call is refused before a stray index is reported.
    scatter(np.empty(0, updates.dtype), np.empty((0, 1), int), np.empty(0, dst.dtype), **how)
    places = flat_places(indices, dst.shape, axis, bounds, wrap_negative)
    return scatter(updates.reshape(-1), places, dst.reshape(-1), **how).reshape(dst.shape)


def flat_places(
    indices: NDArray[Any], shape: tuple[int, ...], axis: int, bounds: str, wrap_negative: bool
) -> NDArray[np.int64]:
    """Scatter's indices for a flattened dst, with -1 for each that is skipped."""
    at, kept = positions(indices, shape[axis], bounds, wrap_negative)
    coordinates: list[NDArray[Any]] = list(np.indices(indices.shape, sparse=True))
    coordinates[axis] = at
    places = np.zeros((), np.int64)
    for coordinate, size in zip(coordinates, shape, strict=True):
        places = places * size + coordinate
    return np.where(kept, places, -1).reshape(-1, 1)
