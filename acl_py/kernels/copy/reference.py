"""Copy in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.exact import one_nan
from acl_py.kernels.common.references import native


def reference(src: ArrayLike, dst: ArrayLike) -> NDArray[Any]:
    """What dst holds afterwards, as a new array. Only its shape and dtype are read."""
    src, dst = native(src), native(dst)
    with np.errstate(all="ignore"):
        if src.dtype.kind == "f" and dst.dtype.kind in "iu":
            src = _saturated(src.astype(np.float64), dst.dtype)
        result = np.broadcast_to(src, dst.shape).astype(dst.dtype, order="C")
        return result if src.dtype == dst.dtype else one_nan(result)


def _saturated(values: NDArray[np.float64], dtype: np.dtype[Any]) -> NDArray[Any]:
    limits = np.iinfo(dtype)
    high, low = values >= float(limits.max + 1), values <= float(limits.min)
    result = np.where(high | low | np.isnan(values), 0, values).astype(dtype)
    result[high], result[low] = limits.max, limits.min
    return result
