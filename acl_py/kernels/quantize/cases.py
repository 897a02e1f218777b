"""Calls of Quantize and Dequantize, for the fuzzer and the explorer."""

from typing import Any

import numpy as np

from acl_py.dtypes import FLOATS, DType
from acl_py.integers import ceildiv
from acl_py.kernels.common.elementwise.broadcasting import draw_shapes
from acl_py.kernels.core.cases import Arrays, Cases, Draw
from acl_py.kernels.quantize.config import (
    DEQUANTIZABLE,
    QUANTIZED,
    DequantizeConfig,
    QuantizeConfig,
)
from acl_py.tensor_info import MAX_RANK, TensorInfo

_SCALES = (0.5, 0.1, -0.03, 1 / 3, 1e-42, 1e30)


def _fields(draw: Draw, src: DType, real: DType, quantized: DType) -> dict[str, Any]:
    (shape,) = draw_shapes(draw, 0)
    axis, block_size, parts = 1, 0, tuple[int, ...]()
    if shape and draw.integer(0, 2):
        axis = draw.integer(-len(shape), len(shape) - 1)
        parts = (shape[axis],)
        if len(shape) < MAX_RANK and (block_size := draw.choice((0, 0, 0, 1, 2, 3, 32))):
            parts = (*shape[:axis], ceildiv(shape[axis], block_size), *shape[axis:][1:])
    scales, zero_point = (
        draw.choice((None, TensorInfo((), dtype), *[TensorInfo(parts, dtype)] * 3))
        for dtype in (real, quantized)
    )
    return {
        "src": TensorInfo(shape, src),
        "scales": scales,
        "zero_point": zero_point,
        "scale": None if scales else draw.choice(_SCALES),
        "axis": axis,
        "block_size": block_size,
    }


def _build_quantize(draw: Draw) -> QuantizeConfig:
    real, quantized = draw.dtype(FLOATS), draw.dtype(QUANTIZED)
    fields = _fields(draw, real, real, quantized)
    return QuantizeConfig(**fields, dst=fields["src"].replace(dtype=quantized))


def _build_dequantize(draw: Draw) -> DequantizeConfig:
    real, quantized = draw.dtype(FLOATS), draw.dtype(DEQUANTIZABLE)
    fields = _fields(draw, quantized, real, quantized)
    return DequantizeConfig(**fields, dst=fields["src"].replace(dtype=real))


def _near_ties(config: QuantizeConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    """Many scales are one value, and many quotients by that are at or beside a tie."""
    scale, reach = config.scale or random.choice(_SCALES[:4]), 256**config.dst.dtype.itemsize
    ties = (
        random.integers(-reach, reach, config.src.sizes) // random.choice([1, 64]) + 0.5
    ) * scale
    with np.errstate(all="ignore"):
        return {
            name: np.where(random.random(each.shape) < 0.6, np.array(usual, each.dtype), each)
            for name, usual in (("src", ties), ("scales", scale))
            if (each := arrays.get(name)) is not None
        }


def _of_most_axes(*dtypes: str) -> list[TensorInfo]:
    return [TensorInfo((2,) * MAX_RANK, dtype) for dtype in dtypes]


QUANTIZE_CASES = Cases(
    example=QuantizeConfig(
        TensorInfo((4, 6), "float32"), TensorInfo((6,), "float32"), TensorInfo((6,), "int8")
    ),
    build=_build_quantize,
    data=_near_ties,
    too_large=(QuantizeConfig(*_of_most_axes("float32", "float32", "int8"), block_size=1),),
    keeps_nan_bits=lambda config: True,
)
DEQUANTIZE_CASES = Cases(
    example=DequantizeConfig(
        TensorInfo((4, 6), "int8"), TensorInfo((6,), "float32"), TensorInfo((6,), "int8")
    ),
    build=_build_dequantize,
    too_large=(DequantizeConfig(*_of_most_axes("int8", "float32"), block_size=1),),
    keeps_nan_bits=lambda config: True,
)
