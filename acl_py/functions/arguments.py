"""Reading and returning other libraries' arrays, through DLPack."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_foreign(value: object) -> bool:
    """Whether this is another library's array, such as a PyTorch tensor."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray)


def from_foreign(value: Any) -> NDArray[Any]:
    """The same memory as a NumPy array."""
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(
            f"this {type(value).__name__} cannot be read through DLPack ({error}): it must be on "
            "the CPU, and of a dtype that NumPy has"
        ) from error


def to_foreign(array: NDArray[Any], model: Any) -> Any:
    """The array in the library of `model`, if that has a `from_dlpack` that keeps its dtype."""
    if hasattr(model, "__array_namespace__"):
        libraries = [model.__array_namespace__()]
    else:
        libraries = [sys.modules.get(kind.__module__.split(".")[0]) for kind in type(model).__mro__]
    for library in libraries:
        if hasattr(library, "from_dlpack"):
            result = library.from_dlpack(array)
            # JAX narrows 64-bit values unless it is told not to.
            return result if np.from_dlpack(result).dtype == array.dtype else array
    return array
