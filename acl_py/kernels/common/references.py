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


def require_integers(**values: object) -> None:
    for name, value in values.items():
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        require(whole, f"{name} must be an integer, got {value!r}")


def require_axis(axis: int, array: NDArray[Any]) -> int:
    """`axis`, counted from the start."""
    require_integers(axis=axis)
    require(-array.ndim <= axis < array.ndim, f"shape {array.shape} has no axis {axis}")
    return int(axis) % array.ndim


def require_per_axis(name: str, value: Any, axes: int, least: int) -> list[int]:
    """An integer for each spatial axis, from one for all of them or a sequence."""
    items = list(value) if isinstance(value, tuple | list) else [value] * axes
    require(len(items) == axes, f"{name} needs {axes} items, got {value!r}")
    for item in items:
        require_integers(**{name: item})
        require(least <= item < 2**31, f"{name} must be from {least} to 2**31 - 1, got {value!r}")
    return [int(item) for item in items]


def require_sliding(
    shape: tuple[int, ...],
    window: Any,
    stride: Any,
    dilation: Any,
    before: Any,
    after: Any,
    ceil_mode: bool = False,
) -> list[tuple[int, ...]]:
    """Size, window, stride, dilation and both pads, for each spatial axis of (N, C, *spatial)."""
    require(3 <= len(shape) <= 5, f"shape {shape} does not have 1 to 3 spatial axes")
    given = {"window": window, "stride": stride, "dilation": dilation}
    columns = [require_per_axis(name, value, len(shape) - 2, 1) for name, value in given.items()]
    columns += [require_per_axis("a pad", value, len(shape) - 2, 0) for value in (before, after)]
    axes = list(zip(shape[2:], *columns, strict=True))
    for size, taps, step, apart, *pads in axes:
        padded = size + sum(pads)
        require(padded < 2**31, f"a padded axis of {padded} is too long")
        fits = (taps - 1) * apart < (padded + step - 1 if ceil_mode else padded)
        require(fits, f"{taps} taps {apart} apart do not fit in {padded}")
    return axes
