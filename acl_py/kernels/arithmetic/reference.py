"""Arithmetic in plain NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common import elementary
from acl_py.kernels.common.exact import one_nan, widened
from acl_py.kernels.common.references import native, require


def _divide(lhs: NDArray[Any], rhs: NDArray[Any]) -> Any:
    # Once the remainder is gone, flooring and truncating agree.
    return lhs / rhs if lhs.dtype.kind == "f" else (lhs - np.fmod(lhs, rhs)) // rhs


def _power(lhs: NDArray[Any], rhs: NDArray[Any]) -> Any:
    lhs, rhs = np.broadcast_arrays(lhs, rhs)
    if lhs.dtype.kind == "f":
        return elementary.power(widened(lhs), widened(rhs)).astype(lhs.dtype)
    return np.where((rhs < 0) & (abs(lhs) != 1), 0, lhs ** np.where(rhs < 0, rhs & 1, rhs))


_ON_ANY: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "multiply": np.multiply,
    # NumPy leaves the choice between two zeros open.
    "minimum": lambda x, y: np.where(x == y, np.where(np.signbit(x), x, y), np.minimum(x, y)),
    "maximum": lambda x, y: np.where(x == y, np.where(np.signbit(x), y, x), np.maximum(x, y)),
}
_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "subtract": np.subtract,
    "divide": _divide,
    "floor_divide": np.floor_divide,
    "remainder": np.remainder,
    "fmod": np.fmod,
    "power": _power,
    "prelu": lambda x, slope: np.where(x < 0, x * slope, x),
}
_BITWISE: dict[str, Callable[..., Any]] = {
    "bitwise_and": np.bitwise_and,
    "bitwise_or": np.bitwise_or,
    "bitwise_xor": np.bitwise_xor,
}
_ON_INTEGERS = _ON_NUMBERS | _BITWISE | {"left_shift": np.left_shift, "right_shift": np.right_shift}
_ON_BOOLS = _BITWISE | {"and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor}


def reference(lhs: ArrayLike, rhs: ArrayLike, *, operation: str = "add") -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    lhs, rhs = native(lhs), native(rhs)
    require(lhs.dtype == rhs.dtype, f"lhs is {lhs.dtype} and rhs is {rhs.dtype}")
    known = _ON_ANY | {"b": _ON_BOOLS, "f": _ON_NUMBERS}.get(lhs.dtype.kind, _ON_INTEGERS)
    require(operation in list(known), f"{lhs.dtype} has no operation {operation!r}")
    with np.errstate(all="ignore"):
        return np.asarray(one_nan(known[operation](lhs, rhs)), order="C")
