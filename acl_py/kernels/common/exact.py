"""The arithmetic that defines our results, in plain NumPy, for references to build on."""

import math
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

DOT_BLOCK = 256  # terms that are added in a row, before their sum joins the total
_MODERATE = 2.0**400  # between this and its inverse, no product's error overflows or underflows


def widened(array: Array) -> Array:
    """The array in the dtype in which it is computed with."""
    return array.astype(np.float32) if array.dtype == np.float16 else array


def one_nan(array: Array) -> Array:
    """With every NaN as the positive quiet one with no payload."""
    is_float = array.dtype.kind == "f"
    return np.where(np.isnan(array), array.dtype.type("nan"), array) if is_float else array


def dot(lhs: Array, rhs: Array) -> Array:
    """The sum of `lhs * rhs` over their last axis, as float32, float64 or a wrapping integer."""
    shape = np.broadcast_shapes(lhs.shape[:-1], rhs.shape[:-1])
    total, count = np.zeros(shape, lhs.dtype), lhs.shape[-1]
    with np.errstate(all="ignore"):
        for first in range(0, count if total.size else 0, DOT_BLOCK):
            block = np.zeros_like(total)
            for k in range(first, min(count, first + DOT_BLOCK)):
                block = fma(lhs[..., k], rhs[..., k], block)
            total = total + block
    return np.asarray(total)


def fma(a: Array, b: Array, c: Array) -> Array:
    """`a * b + c`, rounded once."""
    with np.errstate(all="ignore"):
        if c.dtype == np.float32:  # the product is exact as a double
            return _sum_to_odd(a.astype(np.float64) * b, c.astype(np.float64)).astype(np.float32)
        return _fma64(*np.broadcast_arrays(a, b, c)) if c.dtype == np.float64 else a * b + c


def _fma64(a: Array, b: Array, c: Array) -> Array:
    """Boldo and Melquiond's emulation, with fractions where that would leave the range."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    error = a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low
    high, low = two_sum(c, product)
    result = np.where(error == 0, high, high + _sum_to_odd(low, error))
    is_rounded = np.isfinite(a) & np.isfinite(b) & (a != 0) & (b != 0)
    result = np.where(is_rounded, np.where(np.isfinite(c), result, c), high)
    extreme = (np.maximum(abs(a), abs(b)) > _MODERATE) | (
        np.minimum(abs(a), abs(b)) < 1 / _MODERATE
    )
    slow = is_rounded & np.isfinite(c) & (extreme | (abs(c) > _MODERATE**2))
    negligible = (abs(product) < abs(c) * 2.0**-60) & (abs(c) > 1 / _MODERATE**2)
    result[slow & negligible], slow = c[slow & negligible], slow & ~negligible
    result[slow] = list(map(_fma_of_fractions, a[slow], b[slow], c[slow]))
    return result


def _fma_of_fractions(a: float, b: float, c: float) -> float:
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def _halves(x: Array) -> tuple[Array, Array]:
    scaled = x * (2.0**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


def two_sum(x: Array, y: Array) -> tuple[Array, Array]:
    """The rounded sum, and what the rounding lost."""
    total = x + y
    y_part = total - x
    return total, (x - (total - y_part)) + (y - y_part)


def _sum_to_odd(x: Array, y: Array) -> Array:
    """`x + y`, with the last bit set if it is inexact. A later rounding is then the only one."""
    total, lost = map(np.asarray, two_sum(x, y))
    moves = (abs(lost) > 0) & (total.view(np.uint64) & 1 == 0)
    return np.where(moves, np.nextafter(total, np.copysign(np.inf, lost)), total)
