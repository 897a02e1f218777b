"""The definitions of sin, cos and arctan, in float32 and float64."""

import functools
import re

import numpy as np

from acl_py.kernels.common import double_words as words
from acl_py.kernels.common import elementary
from acl_py.kernels.common.double_words import Words, fast_two_sum, fma
from acl_py.kernels.common.elementary import constant, odd_polynomial, polynomial
from acl_py.kernels.common.exact import Array


def sin(x: Array) -> Array:
    return np.asarray(_sine(abs(x), 0) * np.copysign(1, x))


def cos(x: Array) -> Array:
    return _sine(abs(x), 1)


def arctan(x: Array) -> Array:
    above, half_pi = abs(x) > 1, constant("HALF_PI", x)
    t = np.where(above, -1 / abs(x), abs(x))
    high, low = fast_two_sum(above * half_pi[0], t)
    size = high + odd_polynomial("ATAN_TERMS", t, low + above * half_pi[1])
    return np.asarray(np.copysign(size, x))


def _sine(x: Array, later: int) -> Array:
    """The sine of `x + later * pi / 2`, where x is not negative."""
    huge = np.isfinite(x) & (x >= elementary.by_width(x, 2**17, 2**30))
    quadrant, r, low = map(np.array, _reduce_moderate(np.where(huge, 0, x)))
    quadrant[huge], r[huge], low[huge] = _reduce_huge(np.asarray(x)[huge])
    sine = r + odd_polynomial("SIN_TERMS", r, low)
    cosine = fma(r * r, polynomial("COS_TERMS", r * r), 1)
    quadrant = (quadrant % 4 + later) % 4
    value = np.where(quadrant % 2 == 1, cosine, sine)
    return np.where(quadrant >= 2, -value, value)


def _reduce_moderate(x: Array) -> tuple[Array, Array, Array]:
    k, half_pi = elementary.round_product(x, constant("TWO_OVER_PI", x)[0]), constant("HALF_PI", x)
    second = words.two_product(k, -half_pi[1])
    high, low = fast_two_sum(fma(k, -half_pi[0], x), second[0])
    return k, *fast_two_sum(high, fma(k, -half_pi[2], low + second[1]))


def _reduce_huge(x: Array) -> tuple[Array, Array, Array]:
    precision, half_pi = elementary.digits(x), constant("HALF_PI", x)
    rows = [_quadrants(each, precision) for each in x.tolist()]
    quadrant, high, low = np.array(rows, x.dtype).reshape(-1, 3).T
    rest: Words = words.multiply((high, low), (half_pi[0], half_pi[1]))
    return quadrant, *fast_two_sum(*rest)


def _quadrants(x: float, precision: int) -> tuple[int, float, float]:
    """`x * 2 / pi` modulo 4: the nearest integer, and 64 bits of the rest as two words."""
    table, places = _two_over_pi()
    exponent = int(np.frexp(x)[1]) - precision
    product = int(x / 2.0**exponent) * (table >> (places - exponent - 190)) >> 64
    quadrant, rest = divmod(product + 2**125, 2**126)
    size, sign = (rest - 2**125, 1) if rest >= 2**125 else (2**125 - 1 - rest, -1)
    dropped = size.bit_length() - 64
    high, low = divmod((size >> dropped) * 2 ** (2 * precision) >> 64, 2**precision)
    unit = sign * 2.0 ** (dropped + 64 - 126 - precision)
    return quadrant % 4, high * unit, low * unit / 2**precision


@functools.cache
def _two_over_pi() -> tuple[int, int]:
    """As an integer, and how many of its bits follow the point."""
    entries = re.findall(r"0x(\w{16})\b", elementary.COEFFICIENTS.read_text("utf-8"))
    return int("".join(entries), 16), 64 * (len(entries) - 1)
