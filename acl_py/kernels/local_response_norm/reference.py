"""LocalResponseNorm in plain NumPy."""

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common import elementary
from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import require, require_integers
from acl_py.kernels.common.row_wise.reference import require_finite, require_floats


def reference(
    src: ArrayLike,
    *,
    size: int = 5,
    alpha: float = 1e-4,
    beta: float = 0.75,
    k: float = 1.0,
    longer_side: str = "after",
) -> Array:
    """What dst holds afterwards, as a new array."""
    src = require_floats(src)
    require_integers(size=size)
    require(src.ndim >= 2 and 1 <= size <= 1024, f"a window of {size} on shape {src.shape}")
    require(longer_side in ("after", "before"), f"unknown {longer_side=}")
    alpha, beta, k = map(require_finite, ("alpha", "beta", "k"), (alpha, beta, k))
    x, channels = widened(src), src.shape[1]
    before = size // 2 if longer_side == "before" else (size - 1) // 2
    with np.errstate(all="ignore"):
        squares, total = x * x, np.zeros_like(x)
        for shift in range(max(-before, 1 - channels), min(size - before, channels)):
            first, end = max(0, -shift), channels - max(0, shift)
            total[:, first:end] += squares[:, first + shift : end + shift]
        base = x.dtype.type(k) + x.dtype.type(alpha / size) * total
        result = x / elementary.power(base, np.full_like(base, beta))
        return np.array(one_nan(result.astype(src.dtype)), order="C")
