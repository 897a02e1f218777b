"""The reference of saturation.cl: the last step of quantisation."""

import numpy as np
from numpy.typing import ArrayLike

from acl_py.dtypes import DType
from acl_py.kernels.common.exact import Array


def round_saturated(values: Array, zero_point: ArrayLike, dtype: DType) -> Array:
    """`rint(values) + zero_point`, held within an integer dtype. NaN counts as 0."""
    with np.errstate(invalid="ignore"):
        whole = np.rint(np.where(np.isnan(values), 0, values), dtype=np.float64)
    limits = np.iinfo(dtype)
    return np.asarray(np.clip(whole + zero_point, limits.min, limits.max)).astype(dtype)
