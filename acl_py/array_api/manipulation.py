"""The standard's rearrangements. All but `concat`, `repeat` and `roll` give views if they can."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from acl_py import functions as acl
from acl_py.functions._support.views import axis_index, integers
from acl_py.functions.operators import broadcast
from acl_py.runtime.tensor import Tensor

__all__ = ["broadcast_arrays", "broadcast_to", "concat", "expand_dims", "flip", "matrix_transpose"]
__all__ += ["moveaxis", "permute_dims", "repeat", "reshape", "roll", "squeeze", "unstack"]


def broadcast_to(x: Tensor, /, shape: Any) -> Tensor:
    return broadcast(x, integers(shape))


def broadcast_arrays(*arrays: Tensor) -> list[Tensor]:
    shape = np.broadcast_shapes(*(x.shape for x in arrays))
    return [broadcast(x, shape) for x in arrays]


def concat(arrays: Iterable[Tensor], /, axis: int | None = 0) -> Any:
    return acl.concatenate((x.reshape(-1) if axis is None else x for x in arrays), axis or 0)


def expand_dims(x: Tensor, /, axis: Any = 0) -> Tensor:
    return x.reshape(np.expand_dims(_outline(x), axis).shape)


def squeeze(x: Tensor, /, axis: Any = None) -> Tensor:
    return x.reshape(np.squeeze(_outline(x), axis).shape)


def flip(x: Tensor, /, axis: Any = None) -> Tensor:
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if each in axes else 1) for each in range(x.ndim))]


def matrix_transpose(x: Tensor, /) -> Tensor:
    return x.mT


def permute_dims(x: Tensor, /, axes: Iterable[int]) -> Tensor:
    return x.transpose(axes)


def moveaxis(x: Tensor, source: Any, destination: Any, /) -> Tensor:
    numbered = np.empty(tuple(range(x.ndim)), [])  # each axis has its own number as its size
    return x.transpose(np.moveaxis(numbered, source, destination).shape)


def reshape(x: Tensor, /, shape: Any, *, copy: bool | None = None) -> Tensor:
    return x.reshape(shape, copy=copy)


def unstack(x: Tensor, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    return tuple(moveaxis(x, axis, 0))


def repeat(x: Tensor, repeats: Any, /, axis: int | None = None) -> Any:
    """With an array of counts, it waits to read their sum."""
    source = x.reshape(-1) if axis is None else x
    along = axis_index(axis or 0, source.ndim)
    if isinstance(repeats, int | np.integer):
        lowest, total = int(repeats), int(repeats) * source.shape[along]
        picks = acl.arange(total, device=x.device) // lowest
    else:
        counts = broadcast(acl.asarray(repeats, device=x.device), (source.shape[along],))
        if counts.dtype.kind == "f":
            raise TypeError(f"repeats must be integers, got {counts.dtype}")
        ends = counts.cumsum(0, np.int64)
        lowest, total = (int(counts.min()), int(ends[-1])) if counts.size else (0, 0)
        picks = acl.search_sorted(ends, acl.arange(total, device=x.device), right=True)
    if lowest < 0:
        raise ValueError(f"repeats cannot be negative, got {lowest}")
    return acl.take(source, picks, along, bounds="skip")


def roll(x: Tensor, /, shift: Any, axis: Any = None) -> Any:
    if axis is None:
        return roll(x.reshape(-1), shift, 0).reshape(x.shape)
    result = x
    for by, along in np.broadcast(shift, axis):
        cut = -int(by) % (x.shape[axis_index(along, x.ndim)] or 1)
        result = acl.concatenate(acl.split(result, [cut], along)[::-1], along)
    return x.copy() if result is x else result


def _outline(x: Tensor) -> Any:
    """An array of no bytes, on which NumPy checks the axes and works out the shape."""
    return np.empty(x.shape, [])
