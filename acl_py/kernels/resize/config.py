"""Resize's operands, attributes and rules."""

import math
from fractions import Fraction
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

import attrs
import numpy as np

from acl_py.dtypes import DType
from acl_py.kernels.common.sliding import ascending
from acl_py.kernels.resize.profiles import acl_rules
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    dynamic_function,
    function,
    inferred,
)
from acl_py.validate.shapes import elementwise, length

Coordinates: TypeAlias = Literal[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
NearestMode: TypeAlias = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
AspectPolicy: TypeAlias = Literal["stretch", "not_larger", "not_smaller"]

LONGEST = 2**28  # of a resized axis, so that the widest filter's taps can be counted in 32 bits

src, dst = Operand("src"), Operand("dst")
mode, sizes, scales, axes, roi = map(Attribute, ("mode", "sizes", "scales", "axes", "roi"))
_interpolates = mode != "nearest"


def listed_axes(axes: tuple[int, ...] | None, count: int, rank: int) -> tuple[int, ...]:
    return tuple(range(rank - count, rank)) if axes is None else tuple(a % rank for a in axes)


def common_scale(old: Any, sizes: tuple[int, ...], policy: str) -> Fraction:
    """The one scale of all axes, under a policy that keeps the aspect ratio."""
    ratios = [Fraction(new, size) for new, size in zip(sizes, old, strict=True) if size]
    return (min if policy == "not_larger" else max)(ratios, default=Fraction(1))


def new_sizes(old: Shape, sizes: Any, scales: Any, policy: str) -> Shape:
    """Those of the listed axes."""
    if sizes is None:
        return tuple(size and math.floor(size * s) for size, s in zip(old, scales, strict=True))
    if policy == "stretch":
        return tuple(sizes)
    if None in old:
        return (None,) * len(old)
    scale = common_scale(old, sizes, policy)
    return tuple(size and math.floor(size * scale + Fraction(1, 2)) for size in old)


@function
def _given(value: object) -> bool:
    return value is not None


@function
def _count(sizes: Any, scales: Any) -> int:
    return len(scales if sizes is None else sizes)


@function
def _are_distinct_axes(axes: tuple[int, ...], rank: int) -> bool:
    return len({axis % rank for axis in axes if -rank <= axis < rank}) == len(axes)


@function
def _positive(values: tuple[float, ...]) -> bool:
    return all(value > 0 for value in values)


@function
def _finite(values: Any) -> bool:
    return bool(np.isfinite(values).all())


@function
def _holds(dtype: DType, value: float) -> bool:
    if dtype.kind == "f":
        return True
    low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    return value.is_integer() and low <= value <= high


@dynamic_function
def _along(shape: Shape, axes: tuple[int, ...]) -> Shape:
    return tuple(shape[axis] for axis in axes)


@dynamic_function
def _replaced(shape: Shape, axes: tuple[int, ...], sizes: Shape) -> Shape:
    new = dict(zip(axes, sizes, strict=True))
    return tuple(new.get(axis, size) for axis, size in enumerate(shape))


@elementwise
def _is_nonzero(size: int) -> bool:
    return size > 0


_has_target = Rule(
    "resize.target",
    _given(sizes) != _given(scales),
    why="give either sizes or scales",
)
_listed = _count(sizes, scales).named("listed", given=_has_target)
_has_axes = Rule(
    "resize.axes-length",
    (_listed <= src.rank) & _given(axes).implies(length(axes) == _listed),
    why="sizes or scales needs one item for each of axes, and no more than src has axes",
)
_in_range = Rule(
    "resize.axes-range",
    _given(axes).implies(_are_distinct_axes(axes, src.rank)),
    why="axes must be different axes of src, counted from the end if they are negative",
)
_scales_fit = Rule(
    "resize.scales-range",
    _given(scales).implies(_positive(scales) & ascending(scales, LONGEST)),
    why="a scale must be above 0, and at most 2**28",
)
_axes = function(listed_axes)(axes, _listed, src.rank).named("axes", given=(_has_axes, _in_range))
_old = _along(src.shape, _axes).named("old_sizes")
_policy = Attribute("keep_aspect_ratio_policy")
_new = dynamic_function(new_sizes)(_old, sizes, scales, _policy).named(
    "new_sizes", given=_scales_fit
)
_is_indexable = Rule(
    "resize.axis-size",
    _given(sizes).implies(ascending(0, sizes))
    & ascending(_old, LONGEST)
    & ascending(_new, LONGEST),
    why="a resized axis must have from 0 to 2**28 elements, before and after",
    basis="limit",
)
_shape = _replaced(src.shape, _axes, _new).named("result_shape", given=_is_indexable)
_normalises = _interpolates & (Attribute("antialias") | Attribute("exclude_outside"))


@attrs.frozen
class ResizeConfig(Config):
    """One call of `ResizeKernel`."""

    op = "resize"
    rules = (
        Rule(
            "resize.dtype",
            _interpolates.implies(src.dtype.isin(("float16", "float32", "float64"))),
            why="only nearest takes integers and bools; cast src first",
        ),
        Rule(
            "resize.empty-axis",
            ascending(_is_nonzero(_new), _old),
            why="an empty axis has no elements to make others from",
        ),
        Rule(
            "resize.roi-mode",
            _given(roi).implies(
                Attribute("coordinate_transformation_mode") == "tf_crop_and_resize"
            ),
            why="only tf_crop_and_resize has a roi",
        ),
        Rule(
            "resize.roi-bounds",
            _given(roi).implies((length(roi) == 2 * _listed) & _finite(roi)),
            why="roi is a finite start for each resized axis, and then an end for each",
        ),
        Rule(
            "resize.cubic-coefficient",
            _finite(Attribute("cubic_coeff_a")),
            why="cubic_coeff_a must be finite; the usual ones are -0.75 and -0.5",
        ),
        Rule(
            "resize.extrapolation-range",
            _holds(src.dtype, Attribute("extrapolation_value")),
            why="src's dtype must be able to hold extrapolation_value",
        ),
        Rule(
            "resize.dst-shape",
            dst.shape == _shape,
            why="dst needs src's shape, with the new sizes along the resized axes",
        ),
        Rule("resize.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    profiles = MappingProxyType({"acl": acl_rules(_new, _shape)})
    device_rules = arithmetic_rules(_interpolates, src.dtype, fma=_normalises, divides=_normalises)
    inferred_dst = inferred(_shape, src.dtype, src.layout)

    src: TensorInfo
    dst: Output = None
    mode: Literal["nearest", "linear", "cubic"] = attrs.field(default="nearest", kw_only=True)
    sizes: tuple[int, ...] | None = attrs.field(default=None, kw_only=True)
    scales: tuple[float, ...] | None = attrs.field(default=None, kw_only=True)
    axes: tuple[int, ...] | None = attrs.field(default=None, kw_only=True)
    keep_aspect_ratio_policy: AspectPolicy = attrs.field(default="stretch", kw_only=True)
    coordinate_transformation_mode: Coordinates = attrs.field(default="half_pixel", kw_only=True)
    roi: tuple[float, ...] | None = attrs.field(default=None, kw_only=True)
    extrapolation_value: float = attrs.field(default=0.0, kw_only=True)
    nearest_mode: NearestMode = attrs.field(default="round_prefer_floor", kw_only=True)
    cubic_coeff_a: float = attrs.field(default=-0.75, kw_only=True)
    antialias: bool = attrs.field(default=False, kw_only=True)
    exclude_outside: bool = attrs.field(default=False, kw_only=True)
