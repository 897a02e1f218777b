"""`ArrayMethods`: the operators and methods of a Tensor that stand for one-call functions.

Those build on Tensor, so they go by name, and load at the first call.
"""

from __future__ import annotations

import functools
import importlib
import numbers
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from acl_py._exports import HOMES
from acl_py.runtime.conversion import is_pyopencl_array

if TYPE_CHECKING:
    from acl_py.runtime.tensor import Tensor

Operator: TypeAlias = "Callable[[Any, object], Tensor]"


@functools.cache
def function_named(name: str) -> Callable[..., Any]:
    """A public function, or else one that exists only as an operator or a method."""
    home = HOMES.get(name, "acl_py.functions.operators")
    found: Callable[..., Any] = getattr(importlib.import_module(home), name)
    return found


def holds_values(value: object) -> bool:
    """Whether this is a number, an array of any library, or a sequence that may hold numbers."""
    is_array = hasattr(value, "__array__") or hasattr(value, "__dlpack__")
    is_values = is_array or isinstance(value, numbers.Number | Sequence) or is_pyopencl_array(value)
    return is_values and not isinstance(value, str | bytes | type)


def _operator(name: str, *fixed: str, reflected: bool = False) -> Operator:
    def method(self: Any, other: object) -> Any:
        if type(other) not in (type(self), float, int) and not holds_values(other):
            return NotImplemented
        function = function_named(name)
        return function(other, self) if reflected else function(self, other, *fixed)

    return method


def _forms(name: str) -> tuple[Operator, Operator, Operator]:
    return _operator(name), _operator(name, reflected=True), _operator("in_place", name)


def _method(name: str) -> Callable[..., Tensor]:
    def method(self: Any, *arguments: Any, **keywords: Any) -> Any:
        return function_named(name)(self, *arguments, **keywords)

    method.__name__, method.__doc__ = name, f"`acl_py.{name}` of this Tensor."
    return method


class ArrayMethods:
    __slots__ = ()

    __add__, __radd__, __iadd__ = _forms("add")
    __sub__, __rsub__, __isub__ = _forms("subtract")
    __mul__, __rmul__, __imul__ = _forms("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _forms("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _forms("floor_divide")
    __mod__, __rmod__, __imod__ = _forms("remainder")
    __pow__, __rpow__, __ipow__ = _forms("power")
    __matmul__, __rmatmul__, __imatmul__ = _forms("matmul")
    __and__, __rand__, __iand__ = _forms("bitwise_and")
    __or__, __ror__, __ior__ = _forms("bitwise_or")
    __xor__, __rxor__, __ixor__ = _forms("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _forms("left_shift")
    __rshift__, __rrshift__, __irshift__ = _forms("right_shift")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")  # type: ignore[assignment]
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __neg__, __pos__ = _method("negative"), _method("copy")
    __abs__, __invert__ = _method("abs"), _method("invert")
    __hash__ = object.__hash__

    sum, prod, mean = _method("sum"), _method("prod"), _method("mean")
    var, std, cumsum = _method("var"), _method("std"), _method("cumsum")
    min, max, any, all = _method("min"), _method("max"), _method("any"), _method("all")
    argmin, argmax = _method("argmin"), _method("argmax")
    astype, copy = _method("astype"), _method("copy")
