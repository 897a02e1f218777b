"""Calls of Resize, for the fuzzer and the explorer."""

from typing import Any, get_args

from acl_py.dtypes import ALL, FLOATS
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.resize.config import AspectPolicy, Coordinates, NearestMode, ResizeConfig
from acl_py.tensor_info import TensorInfo

_SCALES = (2, 2, 1, 0.5, 1.5, 0.6, 0.6000000238418579, 1 / 3, 0.1, 1.1, 2.7)
_BOUNDS = (0, 1, 0.5, 0.4, 0.4000000059604645, 0.9, -0.25, 1.3)


def _build(draw: Draw) -> ResizeConfig:
    mode: Any = draw.choice(("nearest", "linear", "cubic"))
    dtype, shape = draw.dtype(ALL if mode == "nearest" else FLOATS), draw.shape(1, 5)
    if draw.integer(0, 2) == 2:  # channels that fill a vector, and lie last
        shape = (*shape, draw.choice((16, 19)))
    left = list(range(-len(shape), 0))
    count = min(len(shape), draw.choice((1, 2, 2, 2, 3, 4, 0)))
    axes = tuple(left.pop(draw.integer(0, len(left) - 1)) for _ in range(count))
    scales = tuple(draw.choice(_SCALES) for _ in axes)
    sizes = tuple(
        round(shape[a] * s) or min(shape[a], 1) for a, s in zip(axes, scales, strict=True)
    )
    how: dict[str, Any] = {
        "coordinate_transformation_mode": draw.choice(get_args(Coordinates)),
        "keep_aspect_ratio_policy": draw.choice(("stretch", "stretch", *get_args(AspectPolicy))),
        "nearest_mode": draw.choice(get_args(NearestMode)),
        "cubic_coeff_a": draw.choice((-0.75, -0.5, -0.6)),
        "antialias": draw.choice((False, True)),
        "exclude_outside": draw.choice((False, True)),
        **draw.choice(({"sizes": sizes}, {"scales": scales})),
    }
    if how["coordinate_transformation_mode"] == "tf_crop_and_resize":
        how["roi"] = tuple(draw.choice(_BOUNDS) for _ in range(2 * count))
        how["extrapolation_value"] = draw.choice((0, 1))
    return ResizeConfig(TensorInfo(shape, dtype), mode=mode, axes=axes, **how)


_SRC = TensorInfo((1, 2, 4, 6), "float32")
CASES = Cases(
    example=ResizeConfig(_SRC, mode="linear", scales=(2, 2)),
    build=_build,
    keeps_nan_bits=lambda config: True,
    too_large=(ResizeConfig(_SRC, sizes=(2**28 + 1,)),),
)
