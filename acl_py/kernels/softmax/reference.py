"""Softmax in plain NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common import elementary
from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import require_axis, require_flags
from acl_py.kernels.common.row_wise.reference import over_axes, require_floats
from acl_py.kernels.common.tree import tree_sum


def reference(src: ArrayLike, *, axis: int = -1, log: bool = False) -> Array:
    """What dst holds afterwards, as a new array."""
    src = require_floats(src)
    axis, x = require_axis(axis, src), widened(src)
    require_flags(log=log)
    with np.errstate(all="ignore"):
        y = x - (x.max(axis, keepdims=True, initial=-np.inf) + 0)
        powers = elementary.exp(y)
        total = over_axes(tree_sum, powers, [axis])
        result = y - elementary.log(total) if log else powers * (1 / total)
        return np.array(one_nan(result.astype(src.dtype)), order="C")
