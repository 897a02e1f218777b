"""Operators that pad, resample or rearrange an image."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from acl_py.kernels.pad import PadKernel
from acl_py.kernels.resize import ResizeKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import cast, constant, require_rank, unary
from acl_py.onnx.operators.reshaping import reshaped, scalar
from acl_py.onnx.operators.views import transposed
from acl_py.onnx.values import Dim, Dims, Symbol, Value, plain, product, static

_AS_THEY_ARE = (
    *("mode", "keep_aspect_ratio_policy", "coordinate_transformation_mode", "nearest_mode"),
    "cubic_coeff_a",
)


def _resized(node: NodeLowering, data: Value, sizes: dict[int, Dim | None]) -> Value:
    """For a result that is not known yet."""
    return node.fresh([sizes.get(at, dim) for at, dim in enumerate(data.dims)], data.dtype)


def _pad(
    node: NodeLowering,
    data: Value,
    pads: Value | None = None,
    fill: Value | None = None,
    given: Value | None = None,
) -> Value:
    modes = ("constant", "reflect", "edge", *["wrap"] * (node.version >= 19))
    mode = node.choice("mode", {name: name for name in modes})
    if pads is None:  # before operator set 11 they were attributes
        pads, fill = node.listed("pads"), constant(node.attributes["value"], data.dtype)
        assert pads is not None
    listed = node.numbers(given, "axes") if given else tuple(range(data.rank))
    widths = node.vector(pads, "pads", 2 * data.rank)
    node.require(rules.LENGTHS, "pads", lengths=(len(widths), 2 * len(listed)))
    node.require(rules.AXES, axes=plain(listed), rank=data.rank)
    if (axes := static(listed)) is None:
        return node.fresh([None] * data.rank, data.dtype)
    pairs = {axis % data.rank: widths[at :: len(axes)] for at, axis in enumerate(axes)}
    if not any(widths):
        return data
    if static(widths) is None:
        return _resized(node, data, {axis: None for axis, pair in pairs.items() if any(pair)})
    before, after = zip(*(pairs.get(axis, (0, 0)) for axis in range(data.rank)), strict=True)
    fill = scalar(node, fill, "constant_value") if fill and fill.dims != (0,) else None
    node.is_kernel(PadKernel, src="data")
    return node.compute(PadKernel, data, fill, before=before, after=after, mode=mode)


def _as_meant(scale: float, size: Dim) -> float:
    """0.7 is a little less in float32, and yet 10 elements are meant to give 7."""
    if isinstance(size, int) and size and 0 < scale < 2**28:
        meant = math.floor(np.float32(size) * np.float32(scale))
        if meant > size * scale:
            return math.nextafter(meant / size, math.inf)
    return scale


def _resample(
    node: NodeLowering, data: Value, name: str, targets: dict[int, Any], **how: Any
) -> Value:
    """`name` says whether the targets of these axes are "sizes" or "scales"."""
    stretches = how.get("keep_aspect_ratio_policy", "stretch") == "stretch"
    if stretches and "roi" not in how:
        same = data.dims if name == "sizes" else [1] * data.rank
        targets = {axis: target for axis, target in targets.items() if target != same[axis]}
    if not targets:
        return data
    if any(isinstance(each, Symbol) for each in (*targets.values(), *how.get("roi", ()))):
        is_given = name == "sizes" and stretches
        return _resized(node, data, {a: size if is_given else None for a, size in targets.items()})
    if name == "scales":
        targets = {axis: _as_meant(scale, data.dims[axis]) for axis, scale in targets.items()}
    node.is_kernel(ResizeKernel, src="X")
    how |= {"axes": (*targets,), name: (*targets.values(),)}
    if how["mode"] == "nearest" or data.dtype.kind not in "iu" or data.dtype.itemsize > 2:
        return node.compute(ResizeKernel, data, **how)
    result = node.compute(ResizeKernel, cast(node, data, "float32"), **how)
    return cast(node, unary(node, "rint", result), data.dtype)


def _targets(node: NodeLowering, given: Value, name: str, axes: Sequence[int]) -> dict[int, Any]:
    numbers = node.numbers(given, name)
    node.require(rules.LENGTHS, name, lengths=(len(numbers), len(axes)))
    if name == "sizes":
        node.require(rules.SIZES, name, target=plain(numbers))
    return dict(zip(axes, numbers, strict=True))


def _upsample(node: NodeLowering, data: Value, given: Value | None = None) -> Value:
    """Also the first Resize. Nearest is ONNX Runtime's, as the specification is silent."""
    mode = node.choice("mode", {"nearest": "nearest", "linear": "linear", "bilinear": "linear"})
    given = given or node.listed("scales")
    assert given is not None
    scales = _targets(node, given, "scales", range(data.rank))
    how = {"mode": mode, "coordinate_transformation_mode": "asymmetric"}
    shrunk = {
        a: s for a, s in scales.items() if mode == "nearest" and isinstance(s, float) and s < 1
    }
    data = _resample(node, data, "scales", shrunk, nearest_mode="ceil", **how)
    rest = {axis: scale for axis, scale in scales.items() if axis not in shrunk}
    return _resample(node, data, "scales", rest, nearest_mode="floor", **how)


def _resize(
    node: NodeLowering,
    data: Value,
    roi: Value | None = None,
    scales: Value | None = None,
    sizes: Value | None = None,
) -> Value:
    if node.version < 11:
        return _upsample(node, data, roi)
    options = {"scales": scales, "sizes": sizes}
    given = {name: each for name, each in options.items() if each and each.dims != (0,)}
    node.require(rules.RESIZE_TARGET, given=(*given,))
    ((name, target),) = given.items()
    axes = tuple(node.attributes.get("axes") or range(data.rank))
    node.require(rules.AXES, axes=axes, rank=data.rank)
    how = {each: node.attributes[each] for each in _AS_THEY_ARE if each in node.attributes}
    how |= {each: node.flag(each) for each in ("antialias", "exclude_outside")}
    if name == "scales":
        how.pop("keep_aspect_ratio_policy", None)
    if how["coordinate_transformation_mode"] == "tf_half_pixel_for_nn" and how["mode"] == "nearest":
        rounding = {"floor": "round_prefer_ceil", "round_prefer_floor": "ceil"}  # from 0.5 lower
        how["nearest_mode"] = node.choice("nearest_mode", rounding)
        how["coordinate_transformation_mode"] = "half_pixel"
    if how["coordinate_transformation_mode"] == "tf_crop_and_resize":
        how["extrapolation_value"] = node.attributes["extrapolation_value"]
        if roi and roi.dims != (0,):
            how["roi"] = node.vector(roi, "roi", 2 * data.rank)
    targets = _targets(node, target, name, [axis % data.rank for axis in axes])
    return _resample(node, data, name, targets, **how)


def _blocks(node: NodeLowering, data: Value, divided: slice, power: int) -> tuple[int, Dims, bool]:
    """The side of a block, those sizes divided by its power, and whether the mode is CRD."""
    require_rank(node, data, "input", 4, 4)
    side, dims = node.attributes["blocksize"], data.dims[divided]
    parts = side**power if side > 0 else side
    node.require(rules.DIVIDES, "blocksize", parts=parts, shape=plain(dims))
    quotients = tuple(dim // parts if isinstance(dim, int) else Symbol() for dim in dims)
    return side, quotients, node.choice("mode", {"DCR": False, "CRD": True})


def _depth_to_space(node: NodeLowering, data: Value) -> Value:
    side, (channels,), by_channel = _blocks(node, data, slice(1, 2), 2)
    images, _, height, width = data.dims
    depth = (channels, side, side) if by_channel else (side, side, channels)
    blocks = reshaped(node, data, (images, *depth, height, width))
    moved = transposed(node, blocks, (0, 1, 4, 2, 5, 3) if by_channel else (0, 3, 4, 1, 5, 2))
    return reshaped(node, moved, (images, channels, *(product((n, side)) for n in (height, width))))


def _space_to_depth(node: NodeLowering, data: Value) -> Value:
    side, (height, width), by_channel = _blocks(node, data, slice(2, 4), 1)
    images, channels = data.dims[:2]
    blocks = reshaped(node, data, (images, channels, height, side, width, side))
    moved = transposed(node, blocks, (0, 1, 3, 5, 2, 4) if by_channel else (0, 3, 5, 1, 2, 4))
    return reshaped(node, moved, (images, product((channels, side, side)), height, width))


OPERATORS: dict[str, Callable[..., Value]] = {
    "DepthToSpace": _depth_to_space,
    "Pad": _pad,
    "Resize": _resize,
    "SpaceToDepth": _space_to_depth,
    "Upsample": _upsample,
}
