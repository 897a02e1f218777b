"""Arithmetic in plain NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.references import native, require


def _divide(lhs: NDArray[Any], rhs: NDArray[Any]) -> Any:
    # Once the remainder is gone, flooring and truncating agree.
    return lhs / rhs if lhs.dtype.kind == "f" else (lhs - np.fmod(lhs, rhs)) // rhs


_ON_NUMBERS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": _divide,
    "floor_divide": np.floor_divide,
    "remainder": np.remainder,
    "fmod": np.fmod,
}
_ON_BOOLS: dict[str, Callable[..., Any]] = {
    "and": np.logical_and,
    "or": np.logical_or,
    "add": np.add,
    "multiply": np.multiply,
}


def reference(lhs: ArrayLike, rhs: ArrayLike, *, operation: str = "add") -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    lhs, rhs = native(lhs), native(rhs)
    require(lhs.dtype == rhs.dtype, f"lhs is {lhs.dtype} and rhs is {rhs.dtype}")
    known = _ON_BOOLS if lhs.dtype.kind == "b" else _ON_NUMBERS
    require(operation in list(known), f"{lhs.dtype} has no operation {operation!r}")
    with np.errstate(all="ignore"):
        return np.asarray(known[operation](lhs, rhs), order="C")
