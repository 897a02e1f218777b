"""SearchSorted's workloads."""

from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.case import (
    MISALIGNED,
    ODD,
    PADDED,
    Array,
    Case,
    Cliff,
    Idiom,
    Idioms,
    Operator,
    Size,
    Workload,
)
from benchmarks.data import normal, poisoned, uniform_indices


def _row_by_row(xp: Any, sequence: Any, values: Any, dst: Any) -> None:
    for row, wanted, out in zip(sequence, values, dst, strict=True):
        out[:] = row.searchsorted(wanted)


def _sort_first(xp: Any, sequence: Any, values: Any, dst: Any) -> None:
    order = xp.argsort(values)
    dst[order] = xp.searchsorted(sequence, values[order])


def _jax(method: str) -> Idiom:
    def call(jax: Any, sequence: Any, values: Any, dst: None) -> Any:
        def search(row: Any, wanted: Any) -> Any:
            return jax.numpy.searchsorted(row, wanted, method=method).astype("int64")

        return (search if sequence.ndim == 1 else jax.vmap(search))(sequence, values)

    return Idiom(f"searchsorted {method}", call)


def _idioms(case: Case) -> Idioms:
    plain = Idiom("searchsorted", lambda xp, s, v, d: xp.searchsorted(s, v))
    into = Idiom("searchsorted", lambda torch, s, v, d: torch.searchsorted(s, v, out=d))
    shared = {"torch": [into], "torch-compile": [plain]}
    if case.operands[0].ndim == 1:
        arrays = [plain, Idiom("argsort, searchsorted", _sort_first)]
        return shared | {"numpy": arrays, "cupy": arrays, "jax": [_jax("scan_unrolled")]}
    # NumPy and CuPy search one sequence only.
    count = Idiom("count", lambda xp, s, v, d: (s[:, None, :] < v[:, :, None]).sum(-1, out=d))
    return shared | {
        "numpy": [Idiom("searchsorted by row", _row_by_row), count],
        "cupy": [count],
        "jax": [_jax("scan_unrolled"), _jax("compare_all")],
    }


SEARCH = Operator("SearchSortedKernel", "search_sorted", _idioms)


def _case(unsorted: Array, values: Array) -> Case:
    operands = (np.sort(unsorted), values, poisoned(values.shape, "int64"))
    return Case(SEARCH, operands, separable=(1,) if unsorted.ndim == 1 else ())


def _flat(length: int, count: int) -> Case:
    return _case(*normal((length,), (count,)))


def _batched(size: Size) -> Case:
    rows = size.outer(2**17)
    return _case(*normal((rows, size.inner(64)), (rows, size.inner(128))))


def _skewed(size: Size) -> Case:
    drawn = normal((size.outer(2**20),), (size.outer(2**24),), dtype="float64")
    return _case(*(np.exp(20 + 3 * array).astype(np.int64) for array in drawn))


def _clustered(case: Case, count: int = 16, spread: float = 1e-4) -> Case:
    """The sequence and the values both cluster round some points of a nearly empty range."""
    (centres,) = normal((count,))
    clustered = (
        centres[uniform_indices(array.shape, len(centres))] + array * np.float32(spread)
        for array in case.operands[:2]
    )
    return _case(*clustered)


def _not_finite(case: Case) -> Case:
    """About one element and one value in ten is an infinity or NaN."""
    odd = np.array([-np.inf, np.inf, np.nan], np.float32)

    def spoiled(array: Array) -> Array:
        picks = uniform_indices(array.shape, 10 * len(odd))
        return np.where(picks < len(odd), odd.take(picks, mode="clip"), array)

    return _case(*map(spoiled, case.operands[:2]))


NOT_FINITE = Cliff("not-finite", change=_not_finite)
CLUSTERED = Cliff("clustered", change=_clustered)
MANY_CLUSTERS = Cliff("many-clusters", change=lambda case: _clustered(case, 3000, 3e-7))
CONSTANT = Cliff("constant", change=lambda c: c.with_operand(0, np.zeros_like(c.operands[0])))

WORKLOADS = [
    Workload(
        "search-short",
        "search",
        lambda s: _flat(s.inner(1024), s.outer(2**24)),
        (ODD, MISALIGNED, CONSTANT, CLUSTERED, NOT_FINITE),
    ),
    Workload(
        "search-medium",
        "search",
        lambda s: _flat(s.outer(2**20), s.outer(2**24)),
        (ODD, MISALIGNED, CONSTANT, CLUSTERED, MANY_CLUSTERS, NOT_FINITE),
    ),
    Workload(
        "search-long",
        "search",
        lambda s: _flat(s.outer(2**24), s.outer(2**24)),
        (CONSTANT, CLUSTERED, MANY_CLUSTERS, NOT_FINITE),
    ),
    Workload("search-batched", "search", _batched, (ODD, MISALIGNED, PADDED, CONSTANT, CLUSTERED)),
    Workload("search-skewed", "search", _skewed, (MISALIGNED,)),
]

SWEEPS: dict[str, Callable[[int], Case]] = {"search": lambda n: _flat(n // 10, n)}
