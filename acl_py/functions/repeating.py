"""A short cut for a function that is called again on the very same Tensors.

A Tensor never changes. So if a call came down to one kernel on its own arguments, writing `out`,
then so does every repeat of it.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ParamSpec

if TYPE_CHECKING:
    from acl_py.kernels import Kernel
    from acl_py.runtime.tensor import Tensor

P = ParamSpec("P")

_CALLS_KEPT = 128  # for each function
_PLAIN = frozenset([str, bool, int, type(None)])

_thread = threading.local()


def run_last(kernel: Kernel[Any], *tensors: Tensor) -> None:
    """Run the kernel that writes a function's result."""
    kernel.run_op(*tensors)
    _thread.run = kernel, [tensor._serial for tensor in tensors]


def repeatable(function: Callable[P, Any]) -> Callable[P, Any]:
    """Give the short cut to a function that takes `out` and ends with `run_last`."""
    known: dict[tuple[Any, ...], tuple[Kernel[Any], list[int]]] = {}

    @functools.wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> Any:
        out: Any = keywords.get("out")
        values: list[Any] = [*arguments, *keywords.values()]
        is_tensor = hasattr(type(out), "_serial")  # importing the class would load OpenCL
        if not is_tensor or (names := _identities(values, type(out))) is None:
            return function(*arguments, **keywords)
        key = (*keywords, *names)
        if (found := known.get(key)) is not None:
            found[0].run_op(*[values[at] for at in found[1]])
            return out
        _thread.run = None
        result = function(*arguments, **keywords)
        if _thread.run is not None:
            kernel, serials = _thread.run
            if serials[-1] == out._serial and all(serial in names for serial in serials):
                if len(known) >= _CALLS_KEPT:
                    known.clear()
                known[key] = kernel, [names.index(serial) for serial in serials]
        return result

    return call


def _identities(values: Iterable[Any], tensor_type: type[Tensor]) -> list[Any] | None:
    """A Tensor's serial number, or a plain value with its type. None if one is neither."""
    names: list[Any] = []
    for value in values:
        if (kind := type(value)) is tensor_type:
            names.append(value._serial)
        elif kind in _PLAIN:
            names.append((kind, value))
        else:
            return None
    return names
