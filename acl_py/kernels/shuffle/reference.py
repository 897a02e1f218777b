"""ShuffleChannels in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.references import native, require


def reference(src: ArrayLike, *, group: int, axis: int = 1) -> NDArray[Any]:
    """The shuffled values, as a new array."""
    src = native(src)
    for name, value in {"group": group, "axis": axis}.items():
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        require(whole, f"{name} must be an integer, got {value!r}")
    group, axis = int(group), int(axis)
    require(-src.ndim <= axis < src.ndim, f"shape {src.shape} has no axis {axis}")
    channels = src.shape[axis]
    require(group >= 1 and channels % group == 0, f"{channels} channels make no {group} groups")
    if src.size == 0:
        return src.copy()
    j = np.arange(channels)
    return np.asarray(src.take((j % group) * (channels // group) + j // group, axis))
