"""Reading lists, scalars and NumPy's arrays, with no silent change to a value."""

import numbers
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType


def as_array(value: Any, dtype: DType | None = None) -> NDArray[Any]:
    """`value` as a NumPy array. Unless it is NumPy's already it takes `dtype`, if one is given.

    Floats may round to a float dtype, but no value changes on its way to any other.
    """
    if isinstance(value, np.ndarray | np.generic):
        refuse_mask(value, "a masked array would lose its mask: pass array.filled(value)")
        return np.asarray(value)
    if dtype is not None and dtype.kind != "f":
        return _exactly(value, dtype)
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        for item in np.asarray(value, object).flat:
            if not isinstance(item, numbers.Real | np.bool_):
                raise ValueError(
                    f"{item!r} is not a real number (unsupported dtype {type(item).__name__})"
                )
            if dtype is None and isinstance(item, int) and not -(2**63) <= item < 2**64:
                raise ValueError(f"the integer {item} does not fit in 64 bits")
    return array if dtype is None else np.asarray(value, dtype)


def is_pyopencl_array(value: object) -> bool:
    module = sys.modules.get("pyopencl.array")  # slow to import, and loaded if anyone has an array
    return module is not None and isinstance(value, module.Array)


def refuse_mask(array: object, message: str) -> None:
    if getattr(array, "mask", None) is not None:  # numpy.ma is slow to import
        raise TypeError(message)


def _exactly(value: Any, dtype: DType) -> NDArray[Any]:
    given = np.asarray(value, object)
    try:
        with np.errstate(invalid="ignore"):
            result = given.astype(dtype)
    except (OverflowError, ValueError, TypeError) as error:
        raise ValueError(f"these values cannot be {dtype}: {error}") from None
    changed = given[result.astype(object) != given]
    if changed.size:
        raise ValueError(f"{changed[0]!r} is not a value of {dtype}: convert it yourself")
    return result
