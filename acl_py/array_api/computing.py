"""The standard's computations that acl_py has with other arguments, or in several steps."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from acl_py import functions as acl
from acl_py.array_api.manipulation import moveaxis
from acl_py.functions._support.views import axis_index
from acl_py.functions.operators import broadcast
from acl_py.runtime.tensor import Tensor

__all__ = ["copysign", "count_nonzero", "cumulative_sum", "diff", "isfinite", "round"]
__all__ += ["searchsorted", "signbit", "square", "take_along_axis", "tensordot", "trunc"]
__all__ += ["unique_all", "unique_counts", "unique_inverse", "unique_values", "vecdot"]


def isfinite(x: Tensor, /) -> Any:
    return abs(x) < math.inf if x.dtype.kind == "f" else acl.ones_like(x, bool)


def square(x: Tensor, /) -> Any:
    return x * x


def round(x: Tensor, /) -> Any:
    return acl.rint(x) if x.dtype.kind == "f" else x.copy()


def trunc(x: Tensor, /) -> Any:
    return acl.where(x < 0, acl.ceil(x), acl.floor(x))


def signbit(x: Tensor, /) -> Any:
    return (_as(x, "i") if x.dtype.kind == "f" else x) < 0


def copysign(x1: Any, x2: Any, /) -> Any:
    dtype = np.promote_types(np.result_type(x1, x2), np.float16)
    device = (x1 if isinstance(x1, Tensor) else x2).device
    size, sign = (_as(acl.asarray(x, dtype, device=device), "i") for x in (x1, x2))
    limits = np.iinfo(size.dtype)
    return _as(size & int(limits.max) | sign & int(limits.min), "f")


def _as(x: Tensor, kind: str) -> Tensor:
    """The same bits."""
    return x._view(x.info.replace(dtype=np.dtype(f"{kind}{x.dtype.itemsize}")))


def count_nonzero(x: Tensor, /, axis: Any = None, *, keepdims: bool = False) -> Any:
    return (x != 0).sum(axis, keepdims=keepdims)


def cumulative_sum(
    x: Tensor, /, *, axis: int | None = None, dtype: Any = None, include_initial: bool = False
) -> Any:
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis")
    totals = x.cumsum(axis, dtype)
    return acl.pad(totals, {axis or 0: (1, 0)}) if include_initial else totals


def diff(x: Tensor, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n < 0:
        raise ValueError(f"n cannot be negative, got {n}")
    along = axis_index(axis, x.ndim)
    if n and (prepend is not None or append is not None):
        slab = (*x.shape[:along], 1, *x.shape[along + 1 :])
        parts = [
            acl.asarray(each, device=x.device) for each in (prepend, x, append) if each is not None
        ]
        x = acl.concatenate([each if each.ndim else broadcast(each, slab) for each in parts], along)
    for _ in range(min(n, x.shape[along])):
        later, earlier = acl.split(x, [1], along)[1], acl.split(x, [-1], along)[0]
        x = later != earlier if x.dtype == bool else later - earlier
    return x


def searchsorted(x1: Tensor, x2: Any, /, side: str = "left", sorter: Any = None) -> Any:
    if side not in ("left", "right"):
        raise ValueError(f"side is 'left' or 'right', got {side!r}")
    return acl.search_sorted(x1 if sorter is None else x1[sorter], x2, right=side == "right")


def take_along_axis(x: Tensor, indices: Tensor, /, axis: int = -1) -> Any:
    if indices.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, got {indices.dtype}")
    if indices.ndim != x.ndim:
        raise ValueError(f"indices of shape {indices.shape} need {x.ndim} axes")
    along, both = axis_index(axis, x.ndim), (x, indices)
    outer = np.broadcast_shapes(*(each.shape[:along] for each in both))
    inner = np.broadcast_shapes(*(each.shape[along + 1 :] for each in both))
    stretched = (broadcast(each, (*outer, each.shape[along], *inner)) for each in both)
    return acl.lookup_table(*stretched, axis=along)


def vecdot(x1: Tensor, x2: Tensor, /, *, axis: int = -1) -> Any:
    return (moveaxis(x1, axis, -1)[..., None, :] @ moveaxis(x2, axis, -1)[..., None])[..., 0, 0]


def tensordot(x1: Tensor, x2: Tensor, /, axes: Any = 2) -> Any:
    given = axes if np.iterable(axes) else (range(-axes, 0), range(axes))
    matrices, shapes, sizes = [], [], []
    for x, own in zip((x1, x2), given, strict=True):
        summed = normalize_axis_tuple(own, x.ndim)
        kept = [axis for axis in range(x.ndim) if axis not in summed]
        shapes.append([x.shape[axis] for axis in kept])
        sizes.append([x.shape[axis] for axis in summed])
        matrices.append(
            x.transpose([*kept, *summed]).reshape(*map(math.prod, (shapes[-1], sizes[-1])))
        )
    if sizes[0] != sizes[1]:
        raise ValueError(f"the axes to sum over have the sizes {sizes[0]} and {sizes[1]}")
    return (matrices[0] @ matrices[1].T).reshape(shapes[0] + shapes[1])


class UniqueAll(NamedTuple):
    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCounts(NamedTuple):
    values: Tensor
    counts: Tensor


class UniqueInverse(NamedTuple):
    values: Tensor
    inverse_indices: Tensor


def unique_all(x: Tensor, /) -> UniqueAll:
    return UniqueAll(*acl.unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Tensor, /) -> UniqueCounts:
    return UniqueCounts(*acl.unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Tensor, /) -> UniqueInverse:
    return UniqueInverse(*acl.unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Tensor, /) -> Any:
    return acl.unique(x, equal_nan=False)
