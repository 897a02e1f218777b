"""Calls of LookupTable, for the fuzzer and the explorer."""

import typing

import numpy as np

from acl_py.dtypes import NUMBERS
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.core.cases import Arrays, Cases, Draw, likely_indices
from acl_py.kernels.lookup_table.config import AxisName, LookupTableConfig, axes_named, table_length
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> LookupTableConfig:
    axis: int | AxisName
    edges = (1024, 4096)  # a long row, a tile
    if draw.choice((True, True, False)):
        src = list(draw.shape(1, MAX_RANK, edges=edges))
        axis = draw.integer(0, len(src) - 1) - draw.choice((0, len(src)))
    else:
        src, axis = list(draw.shape(4, 4, edges=edges)), draw.choice(typing.get_args(AxisName))
    *flattened, last = axes_named(axis, len(src))
    indices = [1 if at in flattened else size for at, size in enumerate(src)]
    indices[last] = draw.size(edges=edges) if draw.choice((False, True)) else src[last]
    if axis != "xyf" and draw.choice((False, False, True)):
        for at in (at for at in range(len(src)) if at != last):
            draw.choice(([0] * len(src), src, indices))[at] = 1
    return LookupTableConfig(
        TensorInfo(src, draw.dtype()),
        TensorInfo(indices, draw.dtype(NUMBERS)),
        axis=axis,
        bounds=draw.choice(typing.get_args(Bounds)),
        wrap_negative=draw.choice((False, True)),
    ).resolved()


def _data(config: LookupTableConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    indices = likely_indices(arrays["indices"], table_length(config), random)
    if indices.dtype.kind == "f" and random.random() < 0.5:
        with np.errstate(all="ignore"):
            indices = indices + random.uniform(-1, 1, indices.shape).astype(indices.dtype)
    return {"indices": indices}


CASES = Cases(
    example=LookupTableConfig(TensorInfo((3, 5), "float32"), TensorInfo((3, 2), "int32"), axis=1),
    build=_build,
    data=_data,
    keeps_nan_bits=lambda config: True,
)
