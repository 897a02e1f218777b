"""The six comparisons. They broadcast, and answer for mixed dtypes as NumPy 2 does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.functions.repeating import repeatable

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def greater(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs > rhs` for each element, as `numpy.greater` gives."""
    return _compare("greater", lhs, rhs, out, device)


@repeatable
def greater_equal(
    lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None
) -> Any:
    """`lhs >= rhs` for each element, as `numpy.greater_equal` gives."""
    return _compare("greater_equal", lhs, rhs, out, device)


@repeatable
def less(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs < rhs` for each element, as `numpy.less` gives."""
    return _compare("less", lhs, rhs, out, device)


@repeatable
def less_equal(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs <= rhs` for each element, as `numpy.less_equal` gives."""
    return _compare("less_equal", lhs, rhs, out, device)


@repeatable
def equal(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs == rhs` for each element. The two zeros are equal, and NaN equals nothing."""
    return _compare("equal", lhs, rhs, out, device)


@repeatable
def not_equal(lhs: Any, rhs: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """`lhs != rhs` for each element, as `numpy.not_equal` gives."""
    return _compare("not_equal", lhs, rhs, out, device)


def _compare(operation: str, lhs: Any, rhs: Any, out: Any, device: Device | str | None) -> Any:
    from acl_py.functions.call import Call
    from acl_py.functions.relations import compare

    return compare(Call(lhs, rhs, out=out, device=device), operation, lhs, rhs)
