"""Calls of TransposedConvolution, for the fuzzer and the explorer."""

from typing import Any

from acl_py.dtypes import FLOATS
from acl_py.kernels.common.product.quantized import draw_optional
from acl_py.kernels.convolution.cases import (
    draw_channels,
    draw_per_channel,
    draw_planar_epilogue,
    terms,
)
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.transposed_convolution.config import TransposedConvolutionConfig
from acl_py.tensor_info import TensorInfo

_ATTRIBUTES = ("stride", "dilation", "pad_before", "pad_after", "output_padding")


def _axis(draw: Draw, axes: int) -> tuple[int, ...]:
    size, window = draw.size(), draw.choice((1, 2, 3, 3, 4, 5))
    stride = draw.choice((1, 2, 2, 3, 4, 6)[: 8 - 2 * axes])
    dilation = draw.choice((1, 1, 1, 2, 3, 4))
    reach = (size - 1) * stride + (window - 1) * dilation + 1
    more = max(-reach, draw.choice((0, 0, 1, stride)))
    before = min(draw.choice((0, 1, window // 2, window + 1)), reach + more)
    after = min(draw.choice((0, 1, window // 2, window + 1)), reach + more - before)
    return size, window, stride, dilation, before, after, more


def _build(draw: Draw) -> TransposedConvolutionConfig:
    dtype, (groups, inputs, outputs) = draw.dtype(FLOATS), draw_channels(draw)
    axes = draw.choice((1, 2, 2, 3))
    sizes, window, *values = zip(*(_axis(draw, axes) for _ in range(axes)), strict=True)
    return TransposedConvolutionConfig(
        TensorInfo((draw.size(), groups * inputs, *sizes), dtype),
        TensorInfo((groups * inputs, outputs, *window), dtype),
        **draw_optional(draw, bias=(draw_per_channel(draw, groups * outputs), dtype)),
        **dict[str, Any](zip(_ATTRIBUTES, values, strict=True)),
        groups=groups,
        epilogue=draw_planar_epilogue(draw, dtype, axes),
    )


_INFOS = (TensorInfo(shape, "float32") for shape in ((1, 4, 3, 3), (4, 2, 3, 3), (2,)))
CASES = Cases(
    example=TransposedConvolutionConfig(*_INFOS, stride=2),
    build=_build,
    keeps_nan_bits=lambda config: True,
    terms=terms,
)
