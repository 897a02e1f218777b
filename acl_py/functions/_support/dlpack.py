"""Reading and returning other libraries' arrays, through DLPack."""

import contextlib
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_foreign(value: object) -> bool:
    """Whether this is another library's array, such as a PyTorch tensor."""
    return hasattr(type(value), "__dlpack__") and not isinstance(value, np.ndarray)


def from_foreign(value: Any) -> NDArray[Any]:
    """The values as a NumPy array, in the same memory if that holds them."""
    try:
        return np.from_dlpack(value.clone() if _is_lazy(value) else value)
    except (BufferError, RuntimeError, TypeError, ValueError) as error:
        raise TypeError(
            f"this {type(value).__name__} cannot be read through DLPack ({error}): it must be on "
            "the CPU, and of a dtype that NumPy has"
        ) from error


def foreign_out(value: Any) -> NDArray[Any]:
    """The same memory as a NumPy array, which is writable if the value's library allows that."""
    if _is_lazy(value):
        raise ValueError("out is a lazily negated or zeroed view: pass out.clone()")
    array = from_foreign(value)
    if array.flags.writeable:
        return array
    # Before 2.2.5, NumPy makes all that it reads through DLPack read-only.
    if hasattr(value, "__array__"):
        own = np.asarray(value)
        return own if own.ctypes.data == array.ctypes.data or not array.size else array
    if np.lib.NumpyVersion(np.__version__) < "2.2.5":
        with contextlib.suppress(BufferError):
            value.__dlpack__()  # asked with no version, it must refuse read-only memory
            interface = array.__array_interface__ | {"data": (array.ctypes.data, False)}
            return np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    return array


def _is_lazy(value: Any) -> bool:
    """Whether this is a PyTorch tensor whose values are not in its memory. DLPack does not say."""
    return any(getattr(value, flag, bool)() for flag in ("is_neg", "_is_zerotensor"))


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
