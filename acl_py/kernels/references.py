"""Plain NumPy that the operators' references share. It shares nothing with rules or kernels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def require(condition: object, message: str) -> None:
    """Refuse a meaningless call."""
    if not condition:
        raise ValueError(message)


def require_flags(**flags: object) -> None:
    for name, value in flags.items():
        require(isinstance(value, bool | np.bool_), f"{name} must be True or False, got {value!r}")


def native(array: ArrayLike) -> NDArray[Any]:
    """The array in the machine's byte order."""
    values = np.asarray(array)
    require(values.dtype.kind in "biuf", f"unsupported dtype {values.dtype}")
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def positions(
    indices: NDArray[Any], sizes: ArrayLike, bounds: str, wrap_negative: bool
) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Where each index points on its axis, and whether it is kept. `sizes` broadcasts."""
    require(bounds in ("skip", "clip", "raise"), f"unknown bounds {bounds!r}")
    require_flags(wrap_negative=wrap_negative)
    far = 2**62  # beyond any axis, and still safe to add a size to
    if indices.dtype.kind == "f":
        with np.errstate(invalid="ignore"):
            numbers = np.nan_to_num(indices.astype(np.float64), nan=-far)
        at = np.asarray(np.clip(numbers, -far, far)).astype(np.int64)
    elif indices.dtype == np.uint64:
        at = np.asarray(np.minimum(indices, np.uint64(far))).astype(np.int64)
    else:
        at = indices.astype(np.int64)
    limits = np.asarray(sizes, np.int64)
    if wrap_negative:
        at = at + np.where(at < 0, limits, 0)
    if bounds == "clip":
        at = np.maximum(np.minimum(at, limits - 1), 0)
    kept = np.asarray((at >= 0) & (at < limits))
    if bounds == "raise" and not kept.all():
        first = tuple(map(int, np.argwhere(~kept)[0]))
        raise IndexError(f"the index at {first} is {indices[first]}, which is outside its axis")
    return np.asarray(at), kept
