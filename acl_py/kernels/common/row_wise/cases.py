"""Rows for the fuzzer."""

from typing import Any

import numpy as np

from acl_py.dtypes import FLOATS
from acl_py.kernels.core.cases import Arrays, Draw
from acl_py.tensor_info import TensorInfo

# A team's work-item, a segment of rows that lie side by side, a CPU's block, and the largest team.
_EDGES = (16, 128, 512, 1024, 4096)


def draw_length(draw: Draw) -> int:
    return draw.size(edges=_EDGES)


def draw_axes(draw: Draw, min_rank: int = 0) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A shape, and some of its axes in any order and spelling."""
    shape = draw.shape(min_rank, edges=_EDGES)
    left, axes = list(range(len(shape))), []
    for _ in range(min(len(shape), draw.choice((1, 1, 1, 2, 2, 3, 8, 0)))):
        axis = left.pop(-1 - draw.integer(0, len(left) - 1))
        axes.append(axis - draw.choice((0, len(shape))))
    return shape, tuple(axes)


def mostly_finite(config: Any, arrays: Arrays, random: np.random.Generator) -> Arrays:
    """Often ordinary values in src, since one huge value hides the order of a row's additions."""
    src = arrays["src"]
    if src.dtype.kind != "f" or random.random() < 0.5:
        return {}
    mean, spread = random.choice([0, 1, -30]), random.choice([0.01, 1, 20])
    return {"src": np.asarray(random.normal(mean, spread, src.shape)).astype(src.dtype)}


def draw_epsilon(draw: Draw) -> float:
    return draw.choice((1e-5, 1e-5, 1e-12, 0.0, -0.0, 0.75, 1e300))


def draw_channels(draw: Draw, channels: int) -> TensorInfo:
    """Floats with a batch axis, these channels, and any axes after them."""
    after = draw.shape(0, 6, edges=_EDGES)
    return TensorInfo((draw.size(), channels, *after), draw.dtype(FLOATS))
