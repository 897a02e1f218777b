"""Resampling."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.kernels.resize import ResizeKernel
from acl_py.kernels.resize.config import AspectPolicy, Coordinates, NearestMode

_MODES = {
    "nearest-exact": "nearest",
    "bilinear": "linear",
    "trilinear": "linear",
    "bicubic": "cubic",
}


@function
def resize(
    input: Any,
    size: int | Sequence[int] | None = None,
    scale_factor: float | Sequence[float] | None = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    *,
    antialias: bool = False,
    axes: Sequence[int] | None = None,
    keep_aspect_ratio_policy: AspectPolicy = "stretch",
    coordinate_transformation_mode: Coordinates | None = None,
    roi: Sequence[float] | None = None,
    extrapolation_value: float = 0.0,
    nearest_mode: NearestMode | None = None,
    cubic_coeff_a: float | None = None,
    exclude_outside: bool | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """Resample an array, as `torch.nn.functional.interpolate` does. It is not `numpy.resize`.

    Args:
        size: The new sizes of `axes`, or of the last axes. One integer goes for each of `axes`, or
            for each axis after the first two.
        scale_factor: The same for scales, in place of `size`.
        mode: "nearest", "nearest-exact", "linear" or "cubic". PyTorch's "bilinear", "trilinear"
            and "bicubic" are other names for the last two.
        align_corners: The first and the last elements of the result lie on those of `input`.

    The other arguments are `ResizeKernel`'s attributes. Those that are None take PyTorch's value.

    The result is PyTorch's to within rounding, except in three cases:

    - Coordinates are exact, and PyTorch's are rounded. So where one is on the boundary between
      two elements, as from 26 to 22, nearest can take the other.
    - A scale that leaves a size unchanged still resamples. PyTorch may copy that axis.
    - With `antialias`, `align_corners` still aligns the corners. In PyTorch it does not.
    """
    call = Call(device, out)
    source = call.read(input)
    if align_corners and coordinate_transformation_mode not in (None, "align_corners"):
        raise ValueError(f"align_corners contradicts {coordinate_transformation_mode!r}")
    count = np.size(axes) if axes is not None else len(source.shape) - 2
    is_single = [value is not None and np.isscalar(value) for value in (size, scale_factor)]
    if any(is_single) and axes is None and count < 1:
        raise ValueError(
            f"one size or scale goes for each axis after the first two, and shape {source.shape} "
            "has none: give a tuple, or axes"
        )
    usual = (
        "align_corners" if align_corners else "asymmetric" if mode == "nearest" else "half_pixel"
    )
    rounding = "floor" if mode == "nearest" else "round_prefer_ceil"
    return call.finish(
        ResizeKernel,
        source,
        mode=_MODES.get(mode, mode) if isinstance(mode, str) else mode,
        sizes=(size,) * count if is_single[0] else size,
        scales=(scale_factor,) * count if is_single[1] else scale_factor,
        axes=axes,
        keep_aspect_ratio_policy=keep_aspect_ratio_policy,
        coordinate_transformation_mode=_either(coordinate_transformation_mode, usual),
        roi=roi,
        extrapolation_value=extrapolation_value,
        nearest_mode=_either(nearest_mode, rounding),
        cubic_coeff_a=_either(cubic_coeff_a, -0.5 if antialias else -0.75),
        antialias=antialias,
        exclude_outside=_either(exclude_outside, antialias),
    )


def _either(given: object, default: object) -> object:
    return default if given is None else given
