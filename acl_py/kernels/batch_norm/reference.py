"""BatchNorm in plain NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common.exact import Array, widened
from acl_py.kernels.common.references import require
from acl_py.kernels.common.row_wise.reference import (
    affine,
    per_channel,
    require_finite,
    require_floats,
)


def reference(
    src: ArrayLike,
    mean: ArrayLike,
    variance: ArrayLike,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    *,
    epsilon: float = 1e-5,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src = require_floats(src, mean, variance, weight, bias)
    require(src.ndim, "a scalar has no batch axis")
    x, epsilon = widened(src), require_finite("epsilon", epsilon, 0)
    centre, spread = (np.asarray(per_channel(each, src), x.dtype) for each in (mean, variance))
    with np.errstate(all="ignore"):
        y = (x - centre) * (1 / np.sqrt(spread + x.dtype.type(epsilon)))
        return affine(y, per_channel(weight, src), per_channel(bias, src), src.dtype)
