"""Resize in plain NumPy, with coordinates as fractions."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import (
    native,
    require,
    require_axis,
    require_flags,
    require_integers,
)

_HALF = Fraction(1, 2)
_ROUNDINGS: dict[str, Any] = {
    "round_prefer_floor": lambda x: math.ceil(x - _HALF),
    "round_prefer_ceil": lambda x: math.floor(x + _HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}
# Of the index, the old and the new size, the scale, and the roi's start and end.
_COORDINATES: dict[str, Any] = {
    "half_pixel": lambda i, n, m, s, a, b: (i + _HALF) / s - _HALF,
    "half_pixel_symmetric": lambda i, n, m, s, a, b: (
        n * _HALF * (1 - m / (s * n)) + (i + _HALF) / s - _HALF
    ),
    "pytorch_half_pixel": lambda i, n, m, s, a, b: (i + _HALF) / s - _HALF if m > 1 else 0,
    "align_corners": lambda i, n, m, s, a, b: Fraction(i * (n - 1), m - 1) if m > 1 else 0,
    "asymmetric": lambda i, n, m, s, a, b: i / s,
    "tf_crop_and_resize": lambda i, n, m, s, a, b: (
        (n - 1) * (a + i * (b - a) / (m - 1) if m > 1 else (a + b) / 2)
    ),
}


def reference(
    src: ArrayLike,
    *,
    mode: str = "nearest",
    sizes: Sequence[int] | None = None,
    scales: Sequence[float] | None = None,
    axes: Sequence[int] | None = None,
    keep_aspect_ratio_policy: str = "stretch",
    coordinate_transformation_mode: str = "half_pixel",
    roi: Sequence[float] | None = None,
    extrapolation_value: float = 0.0,
    nearest_mode: str = "round_prefer_floor",
    cubic_coeff_a: float = -0.75,
    antialias: bool = False,
    exclude_outside: bool = False,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src, coordinates = native(src), coordinate_transformation_mode
    require(mode in ("nearest", "linear", "cubic"), f"unknown mode {mode!r}")
    require(mode == "nearest" or src.dtype.kind == "f", f"cannot interpolate {src.dtype}")
    require(coordinates in tuple(_COORDINATES), f"unknown coordinates {coordinates!r}")
    require(nearest_mode in tuple(_ROUNDINGS), f"unknown nearest_mode {nearest_mode!r}")
    require_flags(antialias=antialias, exclude_outside=exclude_outside)
    _fractions([cubic_coeff_a])
    filler, crops = _filler(extrapolation_value, src.dtype), coordinates == "tf_crop_and_resize"
    targets = _targets(src, sizes, scales, axes, keep_aspect_ratio_policy)
    require(roi is None or crops, "only tf_crop_and_resize has a roi")
    bounds = _fractions([0] * len(targets) + [1] * len(targets) if roi is None else roi)
    require(len(bounds) == 2 * len(targets), "roi needs a start and an end for each axis")
    shape = [targets[axis][0] if axis in targets else size for axis, size in enumerate(src.shape)]
    if 0 in shape:
        return np.empty(shape, src.dtype)

    result, outside = src if mode == "nearest" else widened(src), np.zeros(shape, bool)
    for axis in sorted(targets, key=lambda axis: (shape[axis] >= src.shape[axis], -axis)):
        old, (new, scale) = src.shape[axis], targets[axis]
        ends = bounds[list(targets).index(axis) :: len(targets)]
        xs = [_COORDINATES[coordinates](i, old, new, scale, *ends) for i in range(new)]
        if new == old and xs == list(range(old)):
            continue
        if crops:
            np.moveaxis(outside, axis, 0)[[not 0 <= x <= old - 1 for x in xs]] = True
            xs = [min(max(x, 0), old - 1) for x in xs]
        if mode == "nearest":
            result = result.take(list(map(_ROUNDINGS[nearest_mode], xs)), axis, mode="clip")
            continue
        a = cubic_coeff_a if mode == "cubic" else None
        with np.errstate(all="ignore"):
            how = min(scale, 1) if antialias else 1, a, exclude_outside
            result = _filtered(result.swapaxes(axis, -1), xs, *how).swapaxes(axis, -1)
    with np.errstate(all="ignore"):
        result = result if mode == "nearest" else one_nan(result.astype(src.dtype))
    return np.where(outside, filler, result)


def _filtered(rows: Array, xs: list[Any], scale: Any, a: float | None, excludes: bool) -> Array:
    """The last axis at the coordinates `xs`."""
    number, unit = rows.dtype.type, 2 ** (np.finfo(rows.dtype).nmant + 1)
    reach = math.ceil((1 if a is None else 2) / scale)
    m = np.arange(1 - reach, reach + 1)
    taps = np.array([[math.floor(x)] for x in xs]) + m
    t = np.array([[math.floor(x % 1 * unit) / unit] for x in xs], number)
    d = abs(m.astype(number) - t) * number(float(scale))
    if a is None:
        weights = np.where(d < 1, 1 - d, 0)
    else:
        far = np.where(d < 2, number(a) * (d - 1) * (d - 2) * (d - 2), 0)
        weights = np.where(d < 1, (d - 1) * (((number(a) + 2) * d - 1) * d - 1), far)
    if excludes:
        weights = np.where((taps >= 0) & (taps < rows.shape[-1]), weights, 0)
    if excludes or scale < 1:
        total = weights.cumsum(-1)[:, -1:]
        weights = weights / np.where(total == 0, 1, total)
    return np.asarray((weights * rows.take(taps, -1, mode="clip")).cumsum(-1)[..., -1])


def _targets(
    src: Array, sizes: Any, scales: Any, axes: Any, policy: str
) -> dict[int, tuple[int, Fraction]]:
    """The new size and the scale of each listed axis."""
    require((sizes is None) != (scales is None), "give either sizes or scales")
    require(policy in ("stretch", "not_larger", "not_smaller"), f"unknown policy {policy!r}")
    given = _items(scales if sizes is None else sizes)
    axes = [require_axis(a, src) for a in (range(-len(given), 0) if axes is None else _items(axes))]
    require(len(set(axes)) == len(axes) == len(given), f"{given} does not fit the axes {axes}")
    old = [src.shape[axis] for axis in axes]
    if sizes is None:
        ratios = _fractions(given)
        require(all(0 < scale <= 2**28 for scale in given), f"bad scales {given}")
        new = [int(size * float(scale)) for size, scale in zip(old, given, strict=True)]
    else:
        for size in given:
            require_integers(size=size)
            require(size >= 0, f"a size of {size}")
        new = [int(size) for size in given]
        ratios = [Fraction(m, n) for m, n in zip(new, old, strict=True) if n]
        if policy != "stretch" and old:
            ratios = [sorted(ratios or [_HALF])[0 if policy == "not_larger" else -1]]
            new = [int(ratios[0] * size + _HALF) for size in old]
        ratios = (ratios or [_HALF]) * len(old)  # with an empty axis, none is used
    require(max([0, *old, *new]) <= 2**28, f"cannot resize {old} to {new}")
    require(all(n or not m for m, n in zip(new, old, strict=True)), "an empty axis cannot grow")
    return dict(zip(axes, zip(new, ratios, strict=False), strict=True))


def _items(values: Any) -> list[Any]:
    require(isinstance(values, tuple | list | np.ndarray), f"expected a sequence, got {values!r}")
    return list(values)


def _require_number(value: Any) -> float:
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    require(is_number, f"expected a number, got {value!r}")
    return float(value)


def _fractions(values: Any) -> list[Fraction]:
    numbers = list(map(_require_number, _items(values)))
    require(all(map(math.isfinite, numbers)), f"{numbers} must be finite")
    return [Fraction(number).limit_denominator(2**31) for number in numbers]


def _filler(value: float, dtype: np.dtype[Any]) -> Array:
    number = _require_number(value)
    with np.errstate(all="ignore"):
        filler = one_nan(np.array(number).astype(dtype))
    require(dtype.kind == "f" or filler.item() == number, f"{dtype} cannot hold {value}")
    return filler
