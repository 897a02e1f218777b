"""Calls of pooling, for the fuzzer and the explorer."""

import math
from typing import Any

from acl_py.dtypes import ALL, FLOATS, DType
from acl_py.kernels.common.sliding import draw_sliding, slides
from acl_py.kernels.core.cases import Cases, Draw
from acl_py.kernels.pooling.config import PoolingConfig, PoolingPositionsConfig
from acl_py.tensor_info import TensorInfo


def _draw_call(draw: Draw, dtype: DType) -> tuple[TensorInfo, dict[str, Any]]:
    channels = draw.choice((0, 0, 16, 19))  # drawn last, they would seldom fill a vector
    sizes, kernel_size, attributes = draw_sliding(draw)
    shape = (draw.size(), channels or draw.size(), *sizes)
    channels_last = (0, *range(2, len(shape)), 1)
    src = TensorInfo(shape, dtype, layout=draw.choice((None, channels_last)))
    attributes |= {"kernel_size": kernel_size, "ceil_mode": draw.choice((False, True))}
    if len(sizes) == 1:  # integers, which an edit of the rank leaves meaningful
        attributes = {n: v[0] if isinstance(v, tuple) else v for n, v in attributes.items()}
    return src, attributes


def _build(draw: Draw) -> PoolingConfig:
    mode: Any = draw.choice(("max", "average"))
    src, attributes = _draw_call(draw, draw.dtype(ALL if mode == "max" else FLOATS))
    return PoolingConfig(src, mode=mode, count_include_pad=draw.choice((False, True)), **attributes)


def _build_positions(draw: Draw) -> PoolingPositionsConfig:
    src, attributes = _draw_call(draw, draw.dtype())
    attributes["count_from"] = draw.choice(("plane", "tensor"))
    return PoolingPositionsConfig(src, column_major=draw.choice((False, True)), **attributes)


def _terms(config: Any) -> int:
    axes = slides(config, config.src.shape[2:], config.kernel_size)
    return math.prod(min(axis.window, axis.size) for axis in axes)


_SRC = TensorInfo((1, 2, 6, 8), "float32")
CASES = Cases(
    example=PoolingConfig(_SRC, kernel_size=3, stride=2, pad_before=1, pad_after=1),
    build=_build,
    keeps_nan_bits=lambda config: True,
    terms=_terms,
    too_large=(
        PoolingConfig(_SRC, kernel_size=1, stride=2**30, pad_after=2**31 - 1),
        PoolingConfig(_SRC, mode="average", kernel_size=2**16, stride=9, pad_after=2**16),
    ),
)
POSITIONS_CASES = Cases(
    example=PoolingPositionsConfig(_SRC, kernel_size=2, stride=2),
    build=_build_positions,
    terms=_terms,
    keeps_nan_bits=lambda config: True,
)
