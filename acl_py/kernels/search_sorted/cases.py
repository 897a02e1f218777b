"""Calls of search_sorted, for the fuzzer and the explorer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.kernels.core.cases import Arrays, Cases, Draw
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.kernels.search_sorted.reference import reference
from acl_py.tensor_info import MAX_RANK, TensorInfo


def _build(draw: Draw) -> SearchSortedConfig:
    dtype = draw.dtype()
    length = draw.size(edges=(16, 1024, 4096, 2**14))  # a tree, a segment each, a full tile
    batch = draw.shape(1, MAX_RANK - 1) if draw.choice((False, True)) else ()
    shape = (*batch, draw.size(edges=(128, 2048))) if batch else draw.shape(edges=(2048, 2**14))
    positions = draw.choice(("int64", "int32"))
    return SearchSortedConfig(
        TensorInfo((*batch, length), dtype),
        TensorInfo(shape, dtype),
        TensorInfo(shape, positions),
        right=draw.choice((False, True)),
        out_dtype=draw.choice((None, positions)),
    )


def _data(config: SearchSortedConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    sequence, values = arrays["sorted_sequence"], arrays["values"]
    length = sequence.shape[-1]
    if not length or not values.size:
        return {}
    if random.random() < 0.3:  # long runs of equal elements
        sequence = sequence[..., random.integers(0, random.integers(length) // 8 + 1, length)]
    picks = random.integers(0, length, values.shape)
    ties = sequence[picks] if sequence.ndim == 1 else np.take_along_axis(sequence, picks, -1)
    return {
        "sorted_sequence": _sorted(sequence) if random.random() < 0.9 else sequence,
        "values": np.where(random.random(values.shape) < 0.5, ties, values),
    }


def _sorted(sequence: NDArray[Any]) -> NDArray[Any]:
    # NumPy's default sort gives every NaN the same bits.
    return np.sort(sequence, kind="stable")


def _allows(config: SearchSortedConfig, arrays: Arrays, result: NDArray[Any]) -> bool:
    """An unsorted row may give any position in range, and excuses no other row."""
    sequence = arrays["sorted_sequence"]
    in_order = _sorted(sequence)
    with np.errstate(invalid="ignore"):
        misplaced = (sequence != in_order) & ~(np.isnan(sequence) & np.isnan(in_order))
    unsorted = misplaced.any(axis=-1, keepdims=sequence.ndim > 1)
    exact = result == reference(sequence, arrays["values"], right=config.right)
    return bool(np.all(exact | (unsorted & (result >= 0) & (result <= sequence.shape[-1]))))


CASES = Cases(
    example=SearchSortedConfig(TensorInfo((4, 16), "float32"), TensorInfo((4, 6), "float32")),
    build=_build,
    data=_data,
    keeps_nan_bits=lambda config: True,
    allows=_allows,
    too_large=(
        SearchSortedConfig(
            TensorInfo((2**31,), "uint8"), TensorInfo((1,), "uint8"), out_dtype="int32"
        ),
    ),
)
