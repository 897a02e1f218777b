"""Scatter in plain NumPy."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.exact import one_nan
from acl_py.kernels.common.references import native, positions, require, require_flags

# `ufunc.at` is a loop over the indices in order, which rounds to the dtype at each step.
_UFUNCS: dict[str, np.ufunc] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}


def reference(
    updates: ArrayLike,
    indices: ArrayLike,
    dst: ArrayLike,
    *,
    reduction: str = "update",
    zero_init: bool = False,
    bounds: str = "skip",
    wrap_negative: bool = False,
    ordered: bool = True,
    include_self: bool = True,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array. Index order is one that `ordered=False` allows."""
    updates, indices, dst = native(updates), native(indices), native(dst)
    require(reduction in ("update", "mean", *_UFUNCS), f"unknown reduction {reduction!r}")
    require_flags(zero_init=zero_init, ordered=ordered, include_self=include_self)
    require(indices.dtype.kind in "iu", f"indices must be integers, got {indices.dtype}")
    require(updates.dtype == dst.dtype, f"updates is {updates.dtype} and dst is {dst.dtype}")
    require((reduction, dst.dtype.kind) != ("sub", "b"), "bools cannot be subtracted")
    require((reduction, dst.dtype.kind) != ("mean", "b"), "bools have no mean")
    k = indices.shape[-1] if indices.ndim else 0
    require(1 <= k <= dst.ndim, f"indices of shape {indices.shape} cannot index shape {dst.shape}")
    expected = indices.shape[:-1] + dst.shape[k:]
    require(updates.shape == expected, f"updates has shape {updates.shape}, not {expected}")

    at, kept = positions(indices, dst.shape[:k], bounds, wrap_negative)
    result = np.zeros(dst.shape, dst.dtype) if zero_init else dst.copy(order="C")
    if result.size == 0:
        return result
    width, kept = math.prod(dst.shape[k:]), kept.all(axis=-1).reshape(-1)
    rows = np.ravel_multi_index(tuple(at.reshape(-1, k)[kept].T), dst.shape[:k])
    values = updates.reshape(-1, width)[kept]
    if reduction == "update":
        distinct, from_end = np.unique(rows[::-1], return_index=True)
        result.reshape(-1, width)[distinct] = values[::-1][from_end]
    elif reduction == "mean":
        touched, groups = np.unique(rows, return_inverse=True)
        blocks = result.reshape(-1, width)
        old = blocks[touched] if include_self else np.zeros_like(blocks[touched])
        blocks[touched] = one_nan(_means(old, groups, values, include_self))
    else:
        if not include_self and reduction in ("min", "max"):
            distinct, first = np.unique(rows, return_index=True)
            result.reshape(-1, width)[distinct] = one_nan(values[first])
        elif not include_self:
            result.reshape(-1, width)[rows] = reduction == "mul"
        places = (rows[:, None] * width + np.arange(width)).reshape(-1)
        _reduce_at(result.reshape(-1), places, values.reshape(-1), reduction)
    return result


def _means(
    old: NDArray[Any], groups: NDArray[Any], values: NDArray[Any], counts_old: bool
) -> NDArray[Any]:
    """The mean of each row of `old` and the rows of `values` in its group."""
    counts, width = counts_old + np.bincount(groups)[:, None], old.shape[1]
    places = (groups[:, None] * width + np.arange(width)).reshape(-1)

    def sums(dtype: Any, scale: Any = 1) -> NDArray[Any]:
        totals: NDArray[Any] = old.astype(dtype) * scale
        np.add.at(totals.reshape(-1), places, values.astype(dtype).reshape(-1) * scale)
        return totals

    if old.dtype.kind != "f":
        return np.array(sums(object) // counts.astype(object), old.dtype)
    wider = np.promote_types(old.dtype, np.float32)
    with np.errstate(all="ignore"):
        plain, counts = sums(wider), counts.astype(wider)
        means = plain / counts
        if not np.isfinite(plain).all():
            shrunk = sums(wider, 2.0**-64)
            largest = np.where(np.isfinite(shrunk), np.finfo(wider).max, np.inf).astype(wider)
            rescued = np.clip(shrunk / counts * 2.0**64, -largest, largest)
            means = np.where(np.isfinite(plain), means, rescued)
        return np.array(means, old.dtype)


def _reduce_at(
    flat: NDArray[Any], places: NDArray[Any], values: NDArray[Any], reduction: str
) -> None:
    signs_matter = reduction in ("min", "max") and flat.dtype.kind == "f"
    if signs_matter:
        is_open = ~np.isnan(flat[places])
        places, values = places[is_open], values[is_open]
        # NumPy leaves the choice between two zeros open. We put -0 below +0.
        negative = reduction == "min"
        has_better_zero = (flat == 0) & (np.signbit(flat) == negative)
        has_better_zero[places[(values == 0) & (np.signbit(values) == negative)]] = True
    with np.errstate(all="ignore"):
        _UFUNCS[reduction].at(flat, places, values)
    flat[places] = one_nan(flat[places])
    if signs_matter:
        flat[has_better_zero & (flat == 0)] = -0.0 if negative else 0.0
