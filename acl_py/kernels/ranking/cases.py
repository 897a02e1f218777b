"""Calls of ArgMinMax and TopK, for the fuzzer and the explorer."""

from typing import Any

import numpy as np

from acl_py.kernels.cases import Arrays, Cases, Draw
from acl_py.kernels.ranking.config import ArgMinMaxConfig, TopKConfig
from acl_py.tensor_info import TensorInfo


def _rows(draw: Draw, shortest: int) -> tuple[TensorInfo, int]:
    length = draw.size(shortest, edges=(128, 1024, 2048, 2**14))  # a CPU's block, tiles, a task
    before, after = draw.shape(0, 4), draw.shape(0, 3)
    src = TensorInfo((*before, length, *after), draw.dtype())
    return src, len(before) - draw.choice((0, src.rank))


def _build_arg_min_max(draw: Draw) -> ArgMinMaxConfig:
    src, axis = _rows(draw, 1)
    return ArgMinMaxConfig(
        src,
        operation=draw.choice(("max", "min")),
        axis=axis,
        keepdims=draw.choice((False, True)),
        select_last_index=draw.choice((False, True)),
    ).resolved()


def _build_top_k(draw: Draw) -> TopKConfig:
    src, axis = _rows(draw, 0)
    length = src.sizes[axis]
    k = min(length, draw.choice((2, 1, 5, length, draw.integer(0, length))))
    return TopKConfig(src, k=k, axis=axis, largest=draw.choice((True, False))).resolved()


def _with_ties(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    src = arrays["src"]
    if not src.size or random.random() < 0.5:
        return {}
    return {"src": np.asarray(random.choice(random.choice(src.reshape(-1), 5), src.shape))}


_SCORES = TensorInfo((4, 10), "float32")
ARG_MIN_MAX_CASES = Cases(
    example=ArgMinMaxConfig(_SCORES, axis=1), build=_build_arg_min_max, data=_with_ties
)
TOP_K_CASES = Cases(example=TopKConfig(_SCORES, k=3), build=_build_top_k, data=_with_ties)
