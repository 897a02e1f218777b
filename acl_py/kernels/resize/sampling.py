"""Where in src each element of dst lies, as exact fractions."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import attrs

from acl_py.kernels.resize.config import ResizeConfig, common_scale, listed_axes, new_sizes

_HALF = Fraction(1, 2)
_DENOMINATOR = 2**31  # the largest of a scale or of a bound of the roi
_RADIUS = {"linear": 1, "cubic": 2}
# Coordinates are multiples of a fraction above 2**-92, so this moves only those that are on a tie.
_NUDGE = Fraction(1, 2**96)
_ROUNDING = {
    "floor": Fraction(0),
    "ceil": 1 - _NUDGE,
    "round_prefer_ceil": _HALF,
    "round_prefer_floor": _HALF - _NUDGE,
}


@attrs.frozen
class ResizedPart(ResizeConfig):
    """A call that writes the part of the result that begins at `corner`.

    src, which had `whole_shape`, is cut only along axes that are not resized.
    """

    whole_shape: tuple[int, ...] = attrs.field(kw_only=True)
    corner: tuple[int, ...] = attrs.field(kw_only=True)


class Sampling(NamedTuple):
    """One resized axis.

    Attributes:
        size: Its length in src.
        inside: The elements of dst that are not extrapolated.
        start, step: The coordinate of the first of those, and of each from the one before. For
            nearest, a coordinate's floor is the element to take.
        taps: How many elements of src each is made from.
        scale: What the filter's argument is multiplied by. It is below 1 for antialiasing.
    """

    axis: int
    size: int
    inside: range
    start: Fraction
    step: Fraction
    taps: int
    scale: Fraction


def samplings(config: ResizeConfig) -> list[Sampling]:
    """The axes that change, in the order in which they do. dst must have elements."""
    shape, corner = config.src.sizes, (0,) * config.src.rank
    if isinstance(config, ResizedPart):
        shape, corner = config.whole_shape, config.corner
    count, policy = len(config.sizes or config.scales or ()), config.keep_aspect_ratio_policy
    axes, roi = listed_axes(config.axes, count, len(shape)), config.roi or [0] * count + [1] * count
    old = tuple(shape[axis] for axis in axes)
    new: Any = new_sizes(old, config.sizes, config.scales, policy)
    scales = list(map(_as_fraction, config.scales) if config.scales else map(Fraction, new, old))
    if config.sizes and policy != "stretch":
        scales = [common_scale(old, config.sizes, policy)] * count
    found = []
    for at in sorted(range(count), key=lambda at: (new[at] >= old[at], -axes[at])):
        axis, size, bounds = axes[at], old[at], map(_as_fraction, roi[at::count])
        start, step = _line(
            config.coordinate_transformation_mode, size, new[at], scales[at], *bounds
        )
        if new[at] == size and start == 0 and (step == 1 or size == 1):
            continue
        start, inside = start + corner[axis] * step, range(config.dst.sizes[axis])
        if config.coordinate_transformation_mode == "tf_crop_and_resize":
            inside = _inside(start, step, size, len(inside))
        start += inside.start * step
        scale, taps = min(scales[at], Fraction(1)) if config.antialias else Fraction(1), 1
        if config.mode == "nearest":
            start += _ROUNDING[config.nearest_mode]
        else:
            taps = 2 * math.ceil(_RADIUS[config.mode] / scale)
        found.append(Sampling(axis, size, inside, start, step, taps, scale))
    return found


def _as_fraction(value: float) -> Fraction:
    return Fraction(value).limit_denominator(_DENOMINATOR)


def _line(
    mode: str, old: int, new: int, scale: Fraction, low: Fraction, high: Fraction
) -> tuple[Fraction, Fraction]:
    """The coordinate of an axis's first element, and the step. Without a roi, it is 0 to 1."""
    if new == 1 and mode in ("align_corners", "pytorch_half_pixel", "tf_crop_and_resize"):
        return (low + high) * (old - 1) / 2 * (mode == "tf_crop_and_resize"), Fraction(0)
    if mode in ("align_corners", "tf_crop_and_resize"):
        return low * (old - 1), (high - low) * (old - 1) / (new - 1)
    start = Fraction(0) if mode == "asymmetric" else _HALF / scale - _HALF
    return start + (old - new / scale) / 2 * (mode == "half_pixel_symmetric"), 1 / scale


def _inside(start: Fraction, step: Fraction, size: int, count: int) -> range:
    """Those of `count` elements whose coordinates are from 0 to `size - 1`."""
    if not step:
        return range(count * (0 <= start <= size - 1))
    low, high = sorted((edge - start) / step for edge in (0, size - 1))
    first, end = max(0, math.ceil(low)), min(count, math.floor(high) + 1)
    return range(first, end) if first < end else range(0)
