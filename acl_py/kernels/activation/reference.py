"""Activation in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.activations import Activation
from acl_py.kernels.common.epilogue import Epilogue, apply_epilogue
from acl_py.kernels.common.references import native, require


def reference(
    src: ArrayLike,
    *,
    activation: Activation = "relu",
    alpha: float | None = None,
    beta: float | None = None,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    if src.dtype.kind not in "iu" or activation not in ["relu", "clip"]:
        return apply_epilogue(Epilogue(activation, alpha, beta), src)
    for bound in (alpha, beta):
        is_real = isinstance(bound, int | float | np.number) and type(bound) is not bool
        require(bound is None or is_real, f"{bound!r} is not a float")
    low, high = (0, None) if activation == "relu" else (alpha, beta)
    for step, bound in ((np.maximum, low), (np.minimum, high)):
        if bound is not None:
            whole = abs(bound) < 2**53 and np.int64(bound).astype(src.dtype) == bound
            require(whole, f"{bound} cannot bound {src.dtype}")
            src = step(src, src.dtype.type(bound))
    return np.array(src, order="C")
