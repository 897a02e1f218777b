"""The definitions of the elementary functions, which include/math.cl follows step for step.

Each takes float32 or float64 and keeps that dtype. A NaN that it returns may have any bits.
NumPy's own division and square root are correctly rounded, and need no counterpart here.
"""

import functools
import re
from pathlib import Path
from typing import Any

import numpy as np

from acl_py.kernels.common import double_words as words
from acl_py.kernels.common.double_words import Words, fast_two_sum, fma
from acl_py.kernels.common.exact import Array

COEFFICIENTS = Path(__file__).parents[1] / "include/math/coefficients.cl"
_EXP_RANGE = {4: (-120, 89), 8: (-780, 710)}  # wider than where exp is neither 0 nor infinite

quiet = np.errstate(all="ignore")


@functools.cache
def _table(dtype: np.dtype[Any]) -> dict[str, Array]:
    text = COEFFICIENTS.read_text("utf-8").split("#else")[dtype == np.float32]
    return {
        name: np.array([float.fromhex(each.rstrip("f")) for each in entries.split(",")], dtype)
        for name, entries in re.findall(r"number (\w+)\[\] = \{(.*?)\}", text, re.DOTALL)
    }


def constant(name: str, like: Array) -> Array:
    """The entries of coefficients.cl for the dtype of `like`."""
    return _table(like.dtype)[name]


def polynomial(name: str, x: Array) -> Array:
    total, *terms = constant(name, x)
    return functools.reduce(lambda total, term: fma(total, x, term), terms, np.full_like(x, total))


def digits(x: Array) -> int:
    return int(np.finfo(x.dtype).nmant) + 1


def by_width(x: Array, float32: float, float64: float) -> float:
    return float32 if x.dtype == np.float32 else float64


def odd_polynomial(name: str, x: Array, start: Any) -> Array:
    """`start + x**3 * P(x**2)`."""
    return fma(x * x * x, polynomial(name, x * x), start)


def round_product(x: Array, y: Any) -> Array:
    """The integer nearest to the exact product."""
    shift = 3.0 * 2 ** (digits(x) - 2)
    return np.asarray(fma(x, y, shift) - shift)


def scaled(x: Array, exponent: Array) -> Array:
    """`x * 2**exponent`, in two steps."""
    whole = np.nan_to_num(exponent).astype(np.int32)
    return np.asarray(np.ldexp(np.ldexp(x, whole >> 1), whole - (whole >> 1)))


@quiet
def exp(x: Array) -> Array:
    x, ln2 = np.clip(x, *_EXP_RANGE[x.itemsize]), constant("LN_2", x)
    k = round_product(x, constant("LOG2_E", x)[0])
    r = fma(k, -ln2[1], fma(k, -ln2[0], x))
    return scaled(fma(fma(polynomial("EXP_TERMS", r), r, 1), r, 1), k)


def exp_of_words(x: Words) -> tuple[Array, Array, Array]:
    """k, head and tail, such that the result is `2**k * (1 + head + tail)`."""
    high, ln2 = np.clip(x[0], *_EXP_RANGE[x[0].itemsize]), constant("LN_2", x[0])
    k = round_product(high, constant("LOG2_E", high)[0])
    head, rest = fma(k, -ln2[0], high), fma(k, -ln2[1], np.where(high == x[0], x[1], 0))
    r = head + rest
    return k, head, fma(r * r, polynomial("EXP_TERMS", r), rest)


@quiet
def expm1(x: Array) -> Array:
    k, head, tail = exp_of_words((x, np.zeros_like(x)))
    start, lost = fast_two_sum(1, -scaled(np.ones_like(x), -k))
    high, low = fast_two_sum(start, head)
    result = np.where(x == 0, x, scaled(high + (low + lost + tail), k))
    return np.where(x < -digits(x) * constant("LN_2", x)[0], -1, result)


def _factors(x: Array) -> tuple[Array, Array]:
    """k and f, such that `x = 2**k * (1 + f)`. Both are 0 if x has no finite logarithm."""
    fraction, exponent = np.frexp(np.where((x > 0) & (x < np.inf), x, 1))
    is_low = fraction < constant("ROOT_HALF", x)[0]
    return (exponent - is_low).astype(x.dtype), np.where(is_low, 2 * fraction, fraction) - 1


def _saturate_log(x: Array, result: Array) -> Array:
    return np.where((x > 0) & (x < np.inf), result, np.log(x))


def _log_of_factors(k: Array, f: Array, correction: Any) -> Array:
    ln2 = constant("LN_2", f)
    return fma(k, ln2[0], f + fma(f * f, polynomial("LOG_TERMS", f), fma(k, ln2[1], correction)))


@quiet
def log(x: Array) -> Array:
    return _saturate_log(x, _log_of_factors(*_factors(x), 0))


@quiet
def log1p(x: Array) -> Array:
    total = 1 + x
    k, f = _factors(total)
    lost = scaled(x - (total - 1), -k)
    result = _log_of_factors(k, f, fma(lost * f, f - 1, lost))
    return np.where(x == 0, x, _saturate_log(total, result))


def _log_as_words(x: Array) -> Words:
    (k, f), ln2, two_thirds = _factors(x), constant("LN_2", x), constant("TWO_THIRDS", x)
    s = words.divide((f, np.zeros_like(f)), fast_two_sum(2, f))
    square = words.multiply(s, s)
    rest = fma(square[0], polynomial("ATANH_TERMS", square[0]), two_thirds[1])
    odd = words.multiply(words.multiply(square, s), fast_two_sum(two_thirds[0], rest))
    high, low = words.add(words.scale((ln2[0], ln2[1]), k), words.add((2 * s[0], 2 * s[1]), odd))
    return _saturate_log(x, high), low


@quiet
def power(x: Array, y: Array) -> Array:
    """`x ** y`, with the special values of C's pow. A square is `x * x`."""
    k, head, tail = exp_of_words(words.scale(_log_as_words(abs(x)), y))
    high, low = fast_two_sum(1, head)
    size = np.where((abs(x) == 1) | (y == 0), 1, scaled(high + (low + tail), k))
    size = np.where(y == 2, x * x, size)
    signed = np.where(abs(np.fmod(y, 2)) == 1, np.copysign(size, x), size)
    return np.where((np.rint(y) != y) & (x < 0) & np.isfinite(x), np.nan, signed)
