"""Random data, the same on every run. Safe to call from several threads."""

import itertools
import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from benchmarks.case import Array


class _NormalPool:
    """Drawing normal values takes longer than timing them, so all workloads share one stream."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._generator = np.random.default_rng(0)
        self._values: Array = np.empty(0, np.float32)

    def first(self, count: int) -> Array:
        with self._lock:
            if count > (held := len(self._values)):
                grown = np.empty(count, np.float32)
                grown[:held] = self._values
                self._generator.standard_normal(dtype=np.float32, out=grown[held:])
                grown.flags.writeable = False
                self._values = grown
            return self._values[:count]


_POOL = _NormalPool()


def normal(*shapes: Sequence[int], dtype: DTypeLike = "float32") -> list[Array]:
    """An independent array for each shape. Integers are spread over about -100 to 100."""
    edges = [0, *itertools.accumulate(map(math.prod, shapes))]
    values = _POOL.first(edges[-1])
    if np.dtype(dtype).kind == "i":
        values = values * np.float32(20)
    parts = np.split(values.astype(dtype, copy=False), edges[1:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes, strict=True)]


def uniform_indices(shape: Sequence[int], limit: int) -> Array:
    return np.random.default_rng(1).integers(limit, size=shape, dtype=np.int32)


def zipf_indices(shape: Sequence[int], limit: int) -> Array:
    """Index `i` is drawn in proportion to 1 / (i + 1), as a token of a vocabulary is."""
    weights = 1 / np.arange(1, limit + 1)
    return np.random.default_rng(2).choice(limit, shape, p=weights / weights.sum()).astype(np.int32)


def poisoned(shape: Sequence[int], dtype: DTypeLike) -> Array:
    """An output in which an element that was never written shows as wrong."""
    return (
        np.full(math.prod(shape) * np.dtype(dtype).itemsize, 0x5A, "u1").view(dtype).reshape(shape)
    )
