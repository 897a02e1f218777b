"""What the references of operators that work along one axis share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.kernels.references import require


def require_integers(**values: object) -> None:
    for name, value in values.items():
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        require(whole, f"{name} must be an integer, got {value!r}")


def require_axis(axis: int, array: NDArray[Any]) -> int:
    """`axis`, counted from the start."""
    require_integers(axis=axis)
    require(-array.ndim <= axis < array.ndim, f"shape {array.shape} has no axis {axis}")
    return int(axis) % array.ndim
