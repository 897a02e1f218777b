"""Calls of the convolutions, for the fuzzer and the explorer."""

from typing import Any

from acl_py.dtypes import FLOATS, DType
from acl_py.integers import round_up
from acl_py.kernels.common.epilogue import Epilogue, draw_epilogue
from acl_py.kernels.common.product.quantized import BYTES, draw_optional, moderate_data
from acl_py.kernels.common.sliding import draw_sliding
from acl_py.kernels.convolution.config import ConvolutionConfig, QuantizedConvolutionConfig
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.tensor_info import TensorInfo

_Shape = tuple[int, ...]


def draw_channels(draw: Draw, unit: int = 1) -> tuple[int, int, int]:
    """The groups, and the input and output channels of each. 29 and 86 end a block within a tap."""
    kind = draw.choice(("dense", "dense", "depthwise", "grouped"))
    if kind == "depthwise":
        return round_up(draw.size(1), unit), 1, draw.choice((1, 1, 2)) if unit == 1 else 1
    groups = 1 if kind == "dense" else draw.integer(2, 3)
    return groups, round_up(draw.size(edges=(29, 86)), unit), round_up(draw.size(), unit)


def draw_per_channel(draw: Draw, channels: int) -> _Shape:
    return draw.choice(((channels,), (channels,), (1,), ()))


def draw_planar_epilogue(draw: Draw, dtype: DType, axes: int) -> Epilogue | None:
    """Only with two spatial axes, since each number of those multiplies the programs."""
    return draw_epilogue(draw, dtype) if axes == 2 else None


def _shapes(draw: Draw, unit: int = 1) -> tuple[_Shape, _Shape, dict[str, Any]]:
    (groups, inputs, outputs), (sizes, window, sliding) = (
        draw_channels(draw, unit),
        draw_sliding(draw),
    )
    src, weight = (draw.size(), groups * inputs, *sizes), (groups * outputs, inputs, *window)
    return src, weight, {**sliding, "groups": groups}


def terms(config: Any) -> int:
    """Of each result, which has one filter."""
    return int(config.weight.size // max(1, config.dst.shape[1]))


def _build(draw: Draw) -> ConvolutionConfig:
    dtype, unit = draw.dtype(FLOATS), draw.choice((1, 1, 4))
    src, weight, attributes = _shapes(draw, unit)
    bias = draw_optional(draw, bias=(draw_per_channel(draw, weight[0]), dtype))
    attributes["epilogue"] = draw_planar_epilogue(draw, dtype, len(src) - 2)
    last = (0, *range(2, len(src)), 1) if unit > 1 else None  # so that a GPU can take quads
    config = ConvolutionConfig(
        TensorInfo(src, dtype, layout=last), TensorInfo(weight, dtype), **bias, **attributes
    )
    return config.replace(dst=last and config.resolved().dst.replace(layout=last))


def _build_quantized(draw: Draw) -> QuantizedConvolutionConfig:
    dtypes, (src, weight, attributes) = (draw.dtype(BYTES), draw.choice(BYTES)), _shapes(draw)
    optional = draw_optional(
        draw,
        bias=(draw_per_channel(draw, weight[0]), "int32"),
        src_zero=(draw.choice(((), (1,))), dtypes[0]),
        weight_zero=(draw_per_channel(draw, weight[0]), dtypes[1]),
        scale=(draw_per_channel(draw, weight[0]), "float32"),
    )
    return QuantizedConvolutionConfig(
        TensorInfo(src, dtypes[0]), TensorInfo(weight, dtypes[1]), **optional, **attributes
    )


_SRC, _WEIGHT = (1, 4, 6, 6), (2, 4, 3, 3)
CASES = Cases(
    example=ConvolutionConfig(*(TensorInfo(each, "float32") for each in (_SRC, _WEIGHT, (2,)))),
    build=_build,
    keeps_nan_bits=lambda config: True,
    terms=terms,
)
QUANTIZED_CASES = Cases(
    example=QuantizedConvolutionConfig(
        TensorInfo(_SRC, "uint8"), TensorInfo(_WEIGHT, "int8"), src_zero=TensorInfo((), "uint8")
    ),
    build=_build_quantized,
    data=moderate_data,
    terms=terms,
)
