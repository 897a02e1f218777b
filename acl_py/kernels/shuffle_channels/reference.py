"""ShuffleChannels in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, require, require_axis, require_integers


def reference(src: ArrayLike, *, group: int, axis: int = 1) -> NDArray[Any]:
    """The shuffled values, as a new array."""
    src = native(src)
    require_integers(group=group)
    group, axis = int(group), require_axis(axis, src)
    channels = src.shape[axis]
    require(group >= 1 and channels % group == 0, f"{channels} channels make no {group} groups")
    if src.size == 0:
        return src.copy()
    j = np.arange(channels)
    return np.asarray(src.take((j % group) * (channels // group) + j // group, axis))
