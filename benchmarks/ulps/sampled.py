"""Errors at chosen inputs, against mpmath."""

import math
from typing import Any

import numpy as np
from mpmath import mp
from numpy.typing import NDArray

from benchmarks.ulps.functions import FUNCTIONS

Array = NDArray[Any]

_LOWEST = {"sqrt": 0, "rsqrt": 0, "log": 0, "log1p": -1, "power": 0}


def inputs(name: str, dtype: str, count: int) -> list[Array]:
    """The same arguments each time: from every binade, from near 1, and from the tails."""
    random, limits = np.random.default_rng(0), np.finfo(dtype)
    underflow = -math.log(limits.smallest_subnormal) + 5
    parts = (
        2 ** random.uniform(limits.minexp - limits.nmant, limits.maxexp - 0.01, count),
        2 ** random.uniform(-8, 2, count),
        random.uniform(0, 2, count),
        underflow * random.random(count) ** 3,
    )
    x = (np.choose(np.arange(count) % 4, parts) * random.choice([-1, 1], count)).astype(dtype)
    x = np.where(x > _LOWEST.get(name, -math.inf), x, abs(x))
    if name != "power":
        return [x]
    return [x, (random.uniform(-underflow, underflow, count) / np.log(x)).astype(dtype)]


def errors(name: str, results: Array, *arguments: Array) -> Array:
    """In ulps of each true value. Infinity counts as the power of two after the largest float."""
    limits = np.finfo(results.dtype)
    top = mp.ldexp(1, limits.maxexp)

    def error(result: float, *values: float) -> float:
        if math.isnan(result):
            return math.inf
        true = FUNCTIONS[name].truth(*map(mp.mpf, values))
        got, true = (max(-top, min(each, top)) for each in (mp.mpf(result), true))
        exponent = max(limits.minexp, min(mp.mag(true) - 1, limits.maxexp - 1))
        return float(mp.ldexp(abs(got - true), limits.nmant - exponent))

    with mp.workprec(100):
        return np.array(list(map(error, results.tolist(), *(a.tolist() for a in arguments))))
