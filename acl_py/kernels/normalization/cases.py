"""Calls of Normalization, for the fuzzer and the explorer."""

import typing

from acl_py.dtypes import FLOATS
from acl_py.kernels.common.row_wise.cases import (
    draw_axes,
    draw_channels,
    draw_epsilon,
    mostly_finite,
)
from acl_py.kernels.core.cases import Arrays, Cases, Draw, Tail
from acl_py.kernels.normalization.config import BY_CHANNEL, NormalizationConfig, Operation
from acl_py.kernels.normalization.variants import normalized_axes
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> NormalizationConfig:
    operation: Operation = draw.choice((*typing.get_args(Operation), "instance"))
    groups, axes = draw.size(1) if operation == "group" else 1, None
    if operation in BY_CHANNEL:
        src = draw_channels(draw, groups * draw.size())
        shapes = [src.sizes[1:2]]
    else:
        shape, axes = draw_axes(draw)
        src, axes = (
            TensorInfo(shape, draw.dtype(FLOATS)),
            draw.choice((axes, None) if shape else [()]),
        )
        shapes = [shape[-1:], tuple(draw.choice((size, 1)) for size in shape), ()]
    weight, bias = (
        draw.choice((TensorInfo(draw.choice(shapes), src.dtype), None)) for _ in range(2)
    )
    return NormalizationConfig(
        src, weight, bias, operation=operation, axes=axes, groups=groups, epsilon=draw_epsilon(draw)
    )


def _zero_terms(config: NormalizationConfig, arrays: Arrays) -> dict[str, Tail]:
    """A mean counts its terms, so only a norm is left alone by more zeros."""
    axes = normalized_axes(config)
    if config.operation not in ("l1", "l2") or not axes or config.weight or config.bias:
        return {}
    return dict.fromkeys(("src", "dst"), Tail(min(axes)))


_EXAMPLE = NormalizationConfig(*(TensorInfo(shape, "float32") for shape in ((4, 6), (6,), (6,))))
CASES = Cases(
    example=_EXAMPLE,
    build=_build,
    data=mostly_finite,
    keeps_nan_bits=lambda config: True,
    zero_terms=_zero_terms,
)
