"""Writes the constants and polynomials of the elementary functions, for float32 and float64.

The kernels include the file, and their references read it. Any change to it changes results.
"""

import textwrap
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from mpmath import mp

HEADER = Path(__file__).parents[1] / "acl_py/kernels/include/math/coefficients.cl"
PRECISIONS = (24, 53)
mp.dps = 120


class Polynomial(NamedTuple):
    """An approximation of `function` from `low` up.

    Attributes:
        weight: The relative error of a result, for each unit of the polynomial's error.
        high: Where its range ends, in float32 and in float64.
        terms: How many coefficients it has, in each.
    """

    formula: str
    function: Callable[[Any], Any]
    weight: Callable[[Any], Any]
    low: float
    high: tuple[float, float]
    terms: tuple[int, int]


def odd(name: str, function: Callable[[Any], Any], high: float, *terms: int) -> Polynomial:
    return Polynomial(
        f"{name}(x) = x + x^3 P(x^2)",
        lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z,
        lambda z: z * mp.sqrt(z) / function(mp.sqrt(z)),
        0,
        (high**2, high**2),
        (terms[0], terms[1]),
    )


def _atanh_rest(z: Any) -> Any:
    s = mp.sqrt(z)
    return (2 * mp.atanh(s) - 2 * s - 2 * s**3 / 3) / s**5


def _gelu_rest(v: Any) -> Any:
    x = 2 * (0.5 + v) / (0.5 - v)
    return mp.log((x + 2) * mp.ncdf(-x)) + x**2 / 2


# A value, and the number of floats whose sum stands for it.
CONSTANTS = {
    "LN_2": (mp.ln2, 2),
    "LOG2_E": (1 / mp.ln2, 1),
    "ROOT_HALF": (mp.sqrt(0.5), 1),
    "TWO_THIRDS": (mp.mpf(2) / 3, 2),
    "SIXTH": (mp.mpf(1) / 6, 1),
    "HALF_PI": (mp.pi / 2, 3),
    "TWO_OVER_PI": (2 / mp.pi, 1),
    "GELU_LINEAR": (mp.sqrt(8 / mp.pi), 2),
    "GELU_CUBIC": (mp.sqrt(8 / mp.pi) * mp.mpf("0.044715"), 2),
}
POLYNOMIALS = {
    "EXP_TERMS": Polynomial(
        "exp(r) = 1 + r + r^2 P(r)",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.expm1(r),
        low=-0.347,
        high=(0.347, 0.347),
        terms=(5, 10),
    ),
    "LOG_TERMS": Polynomial(
        "log(1 + f) = f + f^2 P(f)",
        lambda f: (mp.log1p(f) - f) / f**2,
        lambda f: f**2 / mp.log1p(f),
        low=-0.293,
        high=(0.4143, 0.4143),
        terms=(9, 21),
    ),
    "ATANH_TERMS": Polynomial(
        "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2)",
        _atanh_rest,
        lambda z: z**2 / 2,
        low=0,
        high=(0.0295, 0.0295),
        terms=(3, 7),
    ),
    "SIN_TERMS": odd("sin", mp.sin, 0.793, 3, 6),
    "COS_TERMS": Polynomial(
        "cos(x) = 1 + x^2 P(x^2)",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        low=0,
        high=(0.793**2, 0.793**2),
        terms=(4, 7),
    ),
    "ATAN_TERMS": odd("atan", mp.atan, 1, 9, 20),
    "TANH_TERMS": odd("tanh", mp.tanh, 0.75, 6, 13),
    "ERF_TERMS": Polynomial(
        "erf(x) = x + x P(x^2)",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        low=0,
        high=(1, 1),
        terms=(7, 13),
    ),
    "ERFC_TERMS": Polynomial(
        "erf(x) = 1 - exp(P(x - 1) - x^2)",
        lambda t: mp.log(mp.erfc(t + 1)) + (t + 1) ** 2,
        lambda t: mp.erfc(t + 1),
        low=0,
        high=(3, 5),
        terms=(7, 18),
    ),
    "GELU_TERMS": Polynomial(
        "x Phi(-x) = u exp(P(u - 1/2) - x^2 / 2) for u = x / (x + 2)",
        _gelu_rest,
        lambda v: 1,
        low=-0.5,
        high=(0.379, 0.451),
        terms=(11, 29),
    ),
}


def rounded(value: Any, precision: int) -> Any:
    with mp.workprec(precision):
        return +value


def words(value: Any, count: int, precision: int) -> list[Any]:
    parts: list[Any] = []
    for _ in range(count):
        parts.append(rounded(value - sum(parts), precision))
    return parts


def fit(polynomial: Polynomial, precision: int) -> tuple[list[Any], Any]:
    """The coefficients from the highest power down, and the largest weighted error.

    Least squares at Chebyshev's nodes is nearly minimax. The back substitution rounds each
    coefficient, from the lowest power up, so that the later ones make up for it.
    """
    count = polynomial.terms[at := PRECISIONS.index(precision)]
    low, high, size = mp.mpf(polynomial.low), mp.mpf(polynomial.high[at]), 8 * count
    nodes = [
        low + (high - low) * mp.sinpi(mp.mpf(2 * i + 1) / (4 * size)) ** 2 for i in range(size)
    ]
    weighted = [(x, polynomial.weight(x)) for x in nodes]
    basis = mp.matrix([[w * x**power for power in reversed(range(count))] for x, w in weighted])
    wanted = mp.matrix([w * polynomial.function(x) for x, w in weighted])
    lower = mp.cholesky(basis.T * basis)
    right, terms = mp.lu_solve(lower, basis.T * wanted), mp.zeros(count, 1)
    for i in reversed(range(count)):
        terms[i] = rounded((right[i] - mp.fdot(lower[:, i], terms)) / lower[i, i], precision)
    return list(terms), mp.norm(basis * terms - wanted, mp.inf)


def array(kind: str, name: str, literals: Iterable[str]) -> str:
    text = f"static constant {kind} {name}[] = {{{', '.join(literals)}}};"
    return textwrap.fill(text, 100, subsequent_indent="    ", break_on_hyphens=False)


def declaration(name: str, values: list[Any], precision: int) -> str:
    digits = (float(value).hex().split("p") for value in values)
    suffix = "f" if precision == 24 else ""
    return array("number", name, (f"{a.rstrip('0').rstrip('.')}p{b}{suffix}" for a, b in digits))


def two_over_pi() -> str:
    """Its integer part, and enough words of its fraction for the largest float64."""
    with mp.workprec(1400):
        places = [int(mp.ldexp(2 / mp.pi, 64 * word)) % 2**64 for word in range(20)]
    return array("ulong", "TWO_OVER_PI_WORDS", (f"{each:#018x}" for each in places))


def section(precision: int) -> str:
    lines = [
        declaration(name, words(value, count, precision), precision)
        for name, (value, count) in CONSTANTS.items()
    ]
    for name, polynomial in POLYNOMIALS.items():
        terms, error = fit(polynomial, precision)
        lines.append(f"// {polynomial.formula}, within 2^{float(mp.log(error, 2)):.1f}")
        lines.append(declaration(name, terms, precision))
    return "\n".join(lines)


def header() -> str:
    return (
        "// Written by scripts/fit_polynomials.py, and read by common/elementary.py too.\n"
        "// A constant is the sum of its entries. A polynomial's begin with the highest power.\n\n"
        f"#if SIZE == 8\n{section(53)}\n#else\n{section(24)}\n#endif\n\n{two_over_pi()}\n"
    )


if __name__ == "__main__":
    HEADER.write_text(header())
