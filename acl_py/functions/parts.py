"""Views of an array's parts."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from acl_py.functions._support.views import axis_index, integers


def split(src: Any, indices_or_sections: int | Iterable[int], axis: int = 0) -> list[Any]:
    """`src` cut along an axis into so many equal parts, or at those positions, as in NumPy."""
    source = src if hasattr(src, "shape") else np.asarray(src)
    axis, edges = axis_index(axis, len(source.shape)), integers(indices_or_sections)
    if not np.iterable(indices_or_sections):
        (count,), size = edges, source.shape[axis]
        if count < 1 or size % count:
            raise ValueError(f"an axis of size {size} cannot be cut into {count} equal parts")
        edges = tuple(at * size // count for at in range(1, count))
    cuts = itertools.starmap(slice, itertools.pairwise((None, *edges, None)))
    return [source[(*[slice(None)] * axis, cut)] for cut in cuts]
