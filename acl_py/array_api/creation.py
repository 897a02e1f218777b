"""The standard's creation functions that acl_py lacks, or gives another meaning."""

from typing import Any

import numpy as np

from acl_py import functions as acl
from acl_py.functions._support.call import DeviceLike
from acl_py.functions.operators import broadcast
from acl_py.runtime.tensor import Tensor

__all__ = ["eye", "from_dlpack", "full", "meshgrid", "tril", "triu"]


def full(shape: Any, fill_value: Any, dtype: Any = None, *, device: DeviceLike = None) -> Any:
    wanted = np.result_type(fill_value) if dtype is None else dtype
    result = acl.empty(shape, wanted, device=device)
    return acl.full(result.shape, fill_value, out=result)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Any:
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"a {type(x).__name__} has no __dlpack__: use asarray")
    return acl.asarray(x, device=device, copy=copy)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: Any = None,
    device: DeviceLike = None,
) -> Any:
    diagonals = _diagonals(device, n_rows, n_rows if n_cols is None else n_cols)
    return acl.asarray(diagonals == k, np.float64 if dtype is None else dtype)


def tril(x: Tensor, /, k: int = 0) -> Any:
    return acl.where(_diagonals(x.device, *x.mT.shape[:-3:-1]) <= k, x, x.dtype.type(0))


def triu(x: Tensor, /, k: int = 0) -> Any:
    return acl.where(_diagonals(x.device, *x.mT.shape[:-3:-1]) >= k, x, x.dtype.type(0))


def meshgrid(*arrays: Tensor, indexing: str = "xy") -> list[Tensor]:
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', got {indexing!r}")
    axes = [*range(len(arrays))]
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shape = tuple(arrays[axis].size for axis in axes)
    return [
        broadcast(x.reshape(x.size, *[1] * (len(axes) - 1 - axis)), shape).copy()
        for x, axis in zip(arrays, axes, strict=True)
    ]


def _diagonals(device: DeviceLike, rows: int, columns: int) -> Any:
    """The diagonal that each element of a matrix lies on."""
    if min(rows, columns) < 0:
        raise ValueError(f"sizes cannot be negative, got {rows} and {columns}")
    return acl.arange(columns, device=device) - acl.arange(rows, device=device)[:, None]
