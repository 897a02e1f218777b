"""SearchSorted in plain NumPy."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from acl_py.dtypes import as_dtype
from acl_py.kernels.common.references import native, require, require_flags


def reference(
    sorted_sequence: ArrayLike,
    values: ArrayLike,
    *,
    right: bool = False,
    out_dtype: DTypeLike | None = None,
) -> NDArray[Any]:
    """The position of each value, as a new array."""
    sequence, values = native(sorted_sequence), native(values)
    require_flags(right=right)
    try:
        dtype = as_dtype("int64" if out_dtype is None else out_dtype)
    except TypeError as error:
        raise ValueError(str(error)) from None
    require(dtype in (np.int32, np.int64), f"out_dtype must be int32 or int64, got {dtype}")
    require(
        values.dtype == sequence.dtype,
        f"values is {values.dtype} and sorted_sequence is {sequence.dtype}",
    )
    require(sequence.ndim > 0, "sorted_sequence has no axis")
    *batch, length = sequence.shape
    require(
        not batch or list(values.shape[:-1]) == batch,
        f"values of shape {values.shape} cannot be found in shape {sequence.shape}",
    )
    require(length <= np.iinfo(dtype).max, f"{dtype} cannot hold the position {length}")

    side: Literal["left", "right"] = "right" if right else "left"
    result = np.empty(values.shape, dtype)
    if result.size:
        for row in np.ndindex(*batch):
            result[row] = sequence[row].searchsorted(values[row], side)
    return result
