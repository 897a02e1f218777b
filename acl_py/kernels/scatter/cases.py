"""Calls of scatter, for the fuzzer and the explorer."""

import typing

import numpy as np

from acl_py.dtypes import ALL, INTEGERS, NUMBERS
from acl_py.kernels.cases import Arrays, Cases, Draw, likely_indices
from acl_py.kernels.indices import Bounds
from acl_py.kernels.scatter.config import Reduction, ScatterConfig
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> ScatterConfig:
    reduction = draw.choice(typing.get_args(Reduction))
    dtype = draw.dtype(NUMBERS if reduction == "sub" else ALL)
    batch = draw.shape(0, MAX_RANK - 1, edges=(32, 256, 2048, 2**14))  # long runs, a tile, a task
    indexed = draw.shape(1, MAX_RANK, edges=(256, 2**13))  # a digit of the sort, a private table
    room = MAX_RANK - max(len(batch), len(indexed))
    block = draw.shape(0, room) if draw.choice((False, True)) else ()
    return ScatterConfig(
        TensorInfo(batch + block, dtype),
        TensorInfo((*batch, len(indexed)), draw.dtype(INTEGERS)),
        TensorInfo(indexed + block, dtype),
        reduction=reduction,
        zero_init=draw.choice((False, True)),
        bounds=draw.choice(typing.get_args(Bounds)),
        wrap_negative=draw.choice((False, True)),
        ordered=draw.choice((True, False)),
    )


def _data(config: ScatterConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    sizes = config.dst.sizes[: config.indices.sizes[-1]]
    return {"indices": likely_indices(arrays["indices"], sizes, random)}


CASES = Cases(
    example=ScatterConfig(
        TensorInfo((6,), "float32"),
        TensorInfo((6, 2), "int32"),
        TensorInfo((5, 6), "float32"),
        reduction="add",
    ),
    build=_build,
    data=_data,
    keeps_nan_bits=lambda config: config.reduction == "update",
)
