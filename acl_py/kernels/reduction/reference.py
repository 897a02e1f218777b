"""Reduction in plain NumPy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import native, require, require_flags
from acl_py.kernels.common.row_wise.reference import over_axes, require_axes
from acl_py.kernels.common.tree import tree_product, tree_sum


def reference(
    src: ArrayLike,
    *,
    operation: str = "sum",
    axes: tuple[int, ...] | None = None,
    keepdims: bool = False,
    promote: bool = False,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    require(isinstance(operation, str) and operation in _OPERATIONS, f"unknown {operation=}")
    require_flags(keepdims=keepdims, promote=promote)
    along = require_axes(tuple(range(src.ndim)) if axes is None else axes, src)
    if promote and operation in ("sum", "product") and src.dtype.kind != "f":
        src = _in_64_bits(src)
    require(src.dtype != bool or operation not in ("sum", "mean", "product"), "src is bool")
    with np.errstate(all="ignore"):
        result = over_axes(_OPERATIONS[operation], widened(src), along)
        result = one_nan(result if result.dtype == bool else result.astype(src.dtype))
    return np.array(result if keepdims else result.squeeze(tuple(along)))


def _in_64_bits(integers: Array) -> Array:
    return integers.astype(np.uint64 if integers.dtype.kind == "u" else np.int64)


def _mean(rows: Array) -> Array:
    if rows.dtype.kind == "f":
        return np.asarray(tree_sum(rows) / rows.dtype.type(rows.shape[-1]))
    total, count = tree_sum(_in_64_bits(rows)), max(1, rows.shape[-1])
    return np.asarray(total // count + ((total < 0) & (total % count != 0)))


def _max(rows: Array) -> Array:
    if rows.dtype.kind != "f":
        return np.asarray(rows.max(-1, initial=rows.dtype != bool and np.iinfo(rows.dtype).min))
    largest = rows.max(-1, initial=-np.inf)
    zero = np.where(np.signbit(rows).all(-1), -0.0, 0.0)
    return np.where(largest == 0, zero, largest)


_OPERATIONS: dict[str, Callable[[Array], Array]] = {
    "sum": tree_sum,
    "mean": _mean,
    "product": tree_product,
    "min": lambda rows: -_max(-rows) if rows.dtype.kind == "f" else ~_max(~rows),
    "max": _max,
    "any": lambda rows: np.asarray((rows != 0).any(-1)),
    "all": lambda rows: np.asarray((rows != 0).all(-1)),
}
