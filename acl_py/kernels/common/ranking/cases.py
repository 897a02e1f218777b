"""Rows to rank, for the fuzzer."""

from typing import Any

import numpy as np

from acl_py.kernels.core.cases import Arrays, Draw
from acl_py.tensor_info import TensorInfo


def draw_rows(draw: Draw, shortest: int) -> tuple[TensorInfo, int]:
    length = draw.size(shortest, edges=(128, 1024, 2048, 2**14))  # a CPU's block, tiles, a task
    before, after = draw.shape(0, 4), draw.shape(0, 3)
    src = TensorInfo((*before, length, *after), draw.dtype())
    return src, len(before) - draw.choice((0, src.rank))


def with_ties(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    src = arrays["src"]
    if not src.size or random.random() < 0.5:
        return {}
    return {"src": np.asarray(random.choice(random.choice(src.reshape(-1), 5), src.shape))}
