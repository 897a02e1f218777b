"""ArgMinMax in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import (
    native,
    require,
    require_axis,
    require_flags,
)


def reference(
    src: ArrayLike,
    *,
    operation: str = "max",
    axis: int = 0,
    keepdims: bool = False,
    select_last_index: bool = False,
) -> NDArray[np.int64]:
    """`numpy.argmax` or `numpy.argmin`, searching from the end with `select_last_index`."""
    src = native(src)
    axis = require_axis(axis, src)
    require(operation in ("max", "min"), f"unknown operation {operation!r}")
    require_flags(keepdims=keepdims, select_last_index=select_last_index)
    require(src.shape[axis], f"axis {axis} of shape {src.shape} is empty")
    search: Any = np.argmax if operation == "max" else np.argmin
    found = search(np.flip(src, axis) if select_last_index else src, axis, keepdims=bool(keepdims))
    return np.array(
        src.shape[axis] - 1 - found if select_last_index else found, np.int64, order="C"
    )
