"""Calls of Reduction, for the fuzzer and the explorer."""

import typing

import numpy as np

from acl_py.dtypes import ALL, NUMBERS
from acl_py.kernels.common.row_wise.cases import draw_axes, mostly_finite
from acl_py.kernels.core.cases import Arrays, Cases, Draw, Tail
from acl_py.kernels.reduction.config import Operation, ReductionConfig, reduced_axes
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> ReductionConfig:
    operation, promote = draw.choice(typing.get_args(Operation)), draw.choice((False, True))
    needs_numbers = operation == "mean" or (operation in ("sum", "product") and not promote)
    shape, axes = draw_axes(draw)
    return ReductionConfig(
        TensorInfo(shape, draw.dtype(NUMBERS if needs_numbers else ALL)),
        operation=operation,
        axes=draw.choice((axes, axes, axes, None)),
        keepdims=draw.choice((False, True)),
        promote=promote,
    )


def _data(config: ReductionConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    """Also rows in which one element decides, and factors whose product does not vanish."""
    src = arrays["src"]
    if config.operation in ("any", "all") and random.random() < 0.5:
        rare = random.random(src.shape) < 0.7 * config.dst.size / max(1, src.size)
        return {"src": np.asarray(rare ^ (config.operation == "all")).astype(src.dtype)}
    if config.operation == "product" and src.dtype.kind in "iu" and random.random() < 0.5:
        return {"src": np.asarray(src | 1)}
    return mostly_finite(config, arrays, random)


def _zero_terms(config: ReductionConfig, arrays: Arrays) -> dict[str, Tail]:
    axes = reduced_axes(config.axes, config.src.rank)
    value = {"sum": 0, "any": 0, "product": 1, "all": 1}.get(config.operation)
    return {"src": Tail(min(axes), value)} if axes and value is not None else {}


CASES = Cases(
    example=ReductionConfig(TensorInfo((4, 10), "float32"), axes=(1,)),
    build=_build,
    data=_data,
    keeps_nan_bits=lambda config: True,
    zero_terms=_zero_terms,
)
