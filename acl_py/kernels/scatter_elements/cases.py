"""Calls of ScatterElements, for the fuzzer and the explorer."""

import typing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import ALL, INTEGERS, NUMBERS
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.core.cases import Arrays, Cases, Draw, likely_indices
from acl_py.kernels.scatter.cases import CASES as SCATTER_CASES
from acl_py.kernels.scatter.config import Reduction, ScatterConfig
from acl_py.kernels.scatter_elements.config import ScatterElementsConfig
from acl_py.kernels.scatter_elements.reference import flat_places
from acl_py.tensor_info import TensorInfo


def _build(draw: Draw) -> ScatterElementsConfig:
    reduction = draw.choice(typing.get_args(Reduction))
    dtype = draw.dtype(NUMBERS if reduction in ("sub", "mean") else ALL)
    shape = draw.shape(1, edges=(256, 2048))  # a long run, a tile of the sort
    axis = draw.integer(-len(shape), len(shape) - 1)
    room = [size + draw.choice((0, 0, 0, 1)) for size in shape]
    room[axis] = draw.size()
    return ScatterElementsConfig(
        TensorInfo(shape, dtype),
        TensorInfo(shape, draw.dtype(INTEGERS)),
        TensorInfo(room, dtype),
        axis=axis,
        reduction=reduction,
        zero_init=draw.choice((False, True)),
        bounds=draw.choice(typing.get_args(Bounds)),
        wrap_negative=draw.choice((False, True)),
        ordered=draw.choice((True, False)),
        include_self=draw.choice((True, False)),
    )


def _data(config: ScatterElementsConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    return {"indices": likely_indices(arrays["indices"], config.dst.sizes[config.axis], random)}


def _matches_some_order(
    config: ScatterElementsConfig, arrays: Arrays, result: NDArray[Any]
) -> bool:
    policy = (config.axis, config.bounds, config.wrap_negative)
    flat = {name: array.reshape(-1) for name, array in arrays.items()}
    flat["indices"] = flat_places(arrays["indices"], result.shape, *policy)
    updates, indices, dst = (TensorInfo.of(flat[name]) for name in config.operands)
    how = {
        name: getattr(config, name)
        for name in ("reduction", "zero_init", "ordered", "include_self")
    }
    return SCATTER_CASES.allows(ScatterConfig(updates, indices, dst, **how), flat, result.ravel())


CASES = Cases(
    example=ScatterElementsConfig(
        TensorInfo((3, 2), "float32"),
        TensorInfo((3, 2), "int32"),
        TensorInfo((3, 6), "float32"),
        axis=1,
    ),
    build=_build,
    data=_data,
    keeps_nan_bits=SCATTER_CASES.keeps_nan_bits,
    allows=_matches_some_order,
)
