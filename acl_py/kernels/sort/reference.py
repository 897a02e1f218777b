"""Sort in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, require_axis, require_flags
from acl_py.kernels.top_k.reference import top_k_values


def reference(
    src: ArrayLike, *, axis: int = -1, descending: bool = False
) -> tuple[NDArray[Any], NDArray[np.int64]]:
    """The values and their positions: TopK of the whole axis."""
    src = native(src)
    require_flags(descending=descending)
    return top_k_values(src, k=src.shape[require_axis(axis, src)], axis=axis, largest=descending)
