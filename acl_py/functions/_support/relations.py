"""Comparing operands of any two dtypes as NumPy 2 does."""

import functools
import math
import operator
from typing import Any

import numpy as np

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Array, Call, Run
from acl_py.functions._support.promotion import WEAK, promoted
from acl_py.functions._support.views import KEPT
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.where import WhereKernel
from acl_py.runtime.tensor import Tensor

# Each relation in Python, and its name once the sides are swapped.
_RELATIONS = {
    "greater": (operator.gt, "less"),
    "greater_equal": (operator.ge, "less_equal"),
    "less": (operator.lt, "greater"),
    "less_equal": (operator.le, "greater_equal"),
    "equal": (operator.eq, "equal"),
    "not_equal": (operator.ne, "not_equal"),
}
_EXACT_FLOATS = 2**53
_UINT64 = np.dtype(np.uint64)


def compare(call: Call, operation: str, lhs: Any, rhs: Any) -> Run:
    if type(lhs) is int and type(rhs) is int:  # no dtype need hold either
        lhs, rhs = np.int64((lhs > rhs) - (lhs < rhs)), 0
    elif type(lhs) in WEAK and type(rhs) in WEAK:
        lhs = np.float64(lhs)
    elif type(lhs) in WEAK:
        lhs, rhs, operation = rhs, lhs, _RELATIONS[operation][1]
    if type(rhs) in WEAK:
        lhs = call.read(lhs)
        # NumPy compares integers with a float as float64, which matters only where that rounds.
        if lhs.dtype.kind in "iu" and (type(rhs) is int or not abs(rhs) >= _EXACT_FLOATS):
            operation, rhs = _among_integers(operation, rhs, lhs.dtype)
    lhs, rhs = promoted(call, (lhs, rhs), getattr(np, operation))
    if lhs.dtype == rhs.dtype:
        return call.finish(ComparisonKernel, lhs, rhs, operation=operation)
    if lhs.dtype == _UINT64:
        lhs, rhs, operation = rhs, lhs, _RELATIONS[operation][1]
    return _signed_against_unsigned(call, operation, lhs, rhs)


@functools.lru_cache(maxsize=KEPT)
def _among_integers(operation: str, bound: float, dtype: DType) -> tuple[str, np.generic]:
    """A relation and a bound of `dtype` that give the same answers, with no need to convert."""
    holds, limits, typed = _RELATIONS[operation][0], np.iinfo(dtype), as_dtype(dtype).type
    if limits.min <= bound <= limits.max:
        if bound == math.floor(bound):
            return operation, typed(bound)
        if operation not in ("equal", "not_equal"):
            return "greater" if holds(1, 0) else "less_equal", typed(math.floor(bound))
    return "greater_equal" if holds(limits.min, bound) else "less", typed(limits.min)


def _signed_against_unsigned(call: Call, operation: str, signed: Array, unsigned: Array) -> Run:
    """No dtype holds both int64 and uint64, but a negative number is below every unsigned one."""
    source: Tensor = call.upload(signed)
    wrapped = source._view(source.info.replace(dtype=_UINT64))
    otherwise = call.compute(ComparisonKernel, wrapped, unsigned, operation=operation)
    negative = call.compute(ComparisonKernel, source, np.zeros((), np.int64), operation="less")
    return call.finish(
        WhereKernel, negative, np.asarray(_RELATIONS[operation][0](-1, 0)), otherwise
    )
