"""The matrix products in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.epilogue import Epilogue, apply_epilogue
from acl_py.kernels.common.exact import dot, widened
from acl_py.kernels.common.product.quantized import centred, requantized, stretched
from acl_py.kernels.common.references import native, require


def reference(
    lhs: ArrayLike,
    rhs: ArrayLike,
    bias: ArrayLike | None = None,
    *,
    epilogue: Epilogue | None = None,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    lhs, rhs = native(lhs), native(rhs)
    require(lhs.dtype == rhs.dtype != bool, f"lhs is {lhs.dtype} and rhs is {rhs.dtype}")
    with np.errstate(all="ignore"):
        total = _multiplied(widened(lhs), widened(rhs))
        total = total + widened(stretched(bias, lhs.dtype, total.shape))
        return apply_epilogue(epilogue, np.asarray(total).astype(lhs.dtype))


def quantized_reference(
    lhs: ArrayLike,
    rhs: ArrayLike,
    bias: ArrayLike | None = None,
    lhs_zero: ArrayLike | None = None,
    rhs_zero: ArrayLike | None = None,
    scale: ArrayLike | None = None,
    dst_zero: ArrayLike | None = None,
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    lhs, rhs = native(lhs), native(rhs)
    rows = centred(lhs, lhs_zero, (*lhs.shape[:-1], 1))
    total = _multiplied(rows, centred(rhs, rhs_zero, (*rhs.shape[:-2], 1, *rhs.shape[1:][-1:])))
    with np.errstate(over="ignore"):
        total = total + stretched(bias, np.int32, total.shape)
    scale = None if scale is None else stretched(scale, np.float32, total.shape)
    return requantized(total, scale, dst_zero, lhs.dtype)


def _multiplied(lhs: NDArray[Any], rhs: NDArray[Any]) -> NDArray[Any]:
    require(lhs.ndim and rhs.ndim, "a scalar has no axis to multiply along")
    rows = np.atleast_2d(lhs)
    columns = rhs[None] if rhs.ndim == 1 else np.swapaxes(rhs, -1, -2)
    require(rows.shape[-1] == columns.shape[-1], f"cannot multiply {lhs.shape} by {rhs.shape}")
    total = dot(rows[..., :, None, :], columns[..., None, :, :])
    return total.squeeze((-2,) * (lhs.ndim == 1) + (-1,) * (rhs.ndim == 1))
