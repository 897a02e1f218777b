"""Normalization in plain NumPy."""

import math

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common.exact import Array, widened
from acl_py.kernels.common.references import require, require_integers
from acl_py.kernels.common.row_wise.reference import (
    affine,
    over_axes,
    per_channel,
    require_axes,
    require_finite,
    require_floats,
)
from acl_py.kernels.common.tree import tree_sum


def reference(
    src: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    operation: str = "layer",
    axes: tuple[int, ...] | None = None,
    groups: int = 1,
    epsilon: float = 1e-5,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src = require_floats(src, weight, bias)
    require(operation in ("layer", "rms", "instance", "group", "l1", "l2"), f"unknown {operation=}")
    require_integers(groups=groups)
    require(groups >= 1 if operation == "group" else groups == 1, f"{operation} with {groups=}")
    x = widened(src)
    if operation in ("instance", "group"):
        require(src.ndim >= 2 and axes is None, f"{operation} of shape {src.shape} with {axes=}")
        require(src.shape[1] % groups == 0, f"{groups} groups of {src.shape[1]} channels")
        rows = src.shape[0] * (groups if operation == "group" else src.shape[1])
        x, axes = x.reshape((rows, -1) if x.size else (0, 0)), (1,)
        weight, bias = per_channel(weight, src), per_channel(bias, src)
    along = require_axes((-1,) if axes is None else axes, x)
    with np.errstate(all="ignore"):
        least = x.dtype.type(require_finite("epsilon", epsilon, 0))
        return affine(
            _normal(operation, x, along, least).reshape(src.shape), weight, bias, src.dtype
        )


def _normal(operation: str, x: Array, axes: list[int], epsilon: float) -> Array:
    def total(terms: Array) -> Array:
        return over_axes(tree_sum, np.asarray(terms), axes)

    if operation in ("l1", "l2"):
        norm = np.maximum(total(abs(x)) if operation == "l1" else np.sqrt(total(x * x)), epsilon)
        return np.asarray(x / np.where(norm == 0, np.inf, norm))
    count = x.dtype.type(math.prod(x.shape[axis] for axis in axes))
    y = x if operation == "rms" else x - total(x) / count
    return np.asarray(y * (1 / np.sqrt(total(y * y) / count + epsilon)))
