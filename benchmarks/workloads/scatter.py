"""Scatter's workloads."""

from collections.abc import Callable
from typing import Any

import attrs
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
    bits,
)
from benchmarks.data import normal, uniform_indices, zipf_indices


def _flat(indices: Any, dst: Any) -> tuple[Any, Any]:
    """Any library's operands as a one-axis scatter: dst as a table of blocks, and places in it."""
    length = indices.shape[1]
    places = indices[:, 0]
    for axis in range(1, length):
        places = places * dst.shape[axis] + indices[:, axis]
    return (dst if length == 1 else dst.reshape(-1, *dst.shape[length:])), places


def _columns(indices: Any) -> tuple[Any, ...]:
    return tuple(indices[:, axis] for axis in range(indices.shape[1]))


def _array_idioms(case: Case) -> list[Idiom]:
    """For NumPy and CuPy."""
    updates, indices, _ = case.operands
    ufunc = {"add": "add", "max": "maximum"}.get(case.attributes["reduction"])

    def apply(xp: Any, dst: Any, key: Any, updates: Any) -> None:
        if ufunc:
            getattr(xp, ufunc).at(dst, key, updates)
        else:
            dst[key] = updates

    def by_element(xp: Any, u: Any, i: Any, d: Any) -> None:
        apply(xp, d.ravel(), (i * u.shape[1] + xp.arange(u.shape[1])).ravel(), u.ravel())

    def bincount(xp: Any, u: Any, i: Any, d: Any) -> None:
        d += xp.bincount(i[:, 0], u, len(d)).astype(d.dtype)

    name = f"{ufunc}.at" if ufunc else "assignment"
    idioms = Idiom(name, lambda xp, u, i, d: apply(xp, *_flat(i, d), u)).with_each_index()
    if indices.shape[1] > 1:
        by_axis = Idiom(f"{name} by axis", lambda xp, u, i, d: apply(xp, d, _columns(i), u))
        idioms += by_axis.with_each_index()
    if ufunc and updates.ndim > 1:
        # NumPy's fast path for `ufunc.at` takes only one axis.
        idioms.append(Idiom(f"{name} by element", by_element, "int64"))
    if updates.dtype.kind == "i":
        idioms += Idiom("bincount", bincount).with_each_index()
    return idioms


def _torch_idioms(case: Case) -> Idioms:
    reduction = case.attributes["reduction"]

    def method(name: str, *extra: str, spread: bool = False) -> Idiom:
        def call(torch: Any, u: Any, i: Any, d: Any) -> Any:
            table, places = _flat(i, d)
            if spread and u.ndim > 1:
                places = places[:, None].expand_as(u)
            return getattr(table, name)(0, places, u, *extra)

        return Idiom(name, call, "int64")

    def bincount(torch: Any, u: Any, i: Any, d: Any) -> Any:
        return d.add_(torch.bincount(i[:, 0], u, len(d)).to(d.dtype))

    if reduction == "max":
        reduce = method("scatter_reduce_", "amax", spread=True)
        eager = [reduce, *method("index_reduce_", "amax").with_each_index()]
        return {"torch": eager, "torch-compile": [reduce]}

    adds = reduction == "add"
    put = Idiom("index_put_", lambda torch, u, i, d: d.index_put_(_columns(i), u, accumulate=adds))
    if adds:
        eager = [*method("index_add_").with_each_index(), method("scatter_add_", spread=True)]
    else:
        eager = [method("index_copy_"), method("scatter_", spread=True)]
    if case.operands[0].dtype.kind == "i":
        eager += Idiom("bincount", bincount).with_each_index()
    return {"torch": eager + put.with_each_index(), "torch-compile": [put]}


def _jax_idioms(case: Case) -> list[Idiom]:
    reduction = case.attributes["reduction"]
    method = "set" if reduction == "update" else reduction
    primitive = "scatter" if reduction == "update" else f"scatter_{reduction}"

    def at(jax: Any, u: Any, i: Any, d: Any) -> Any:
        return getattr(d.at[_columns(i)], method)(u, mode="promise_in_bounds")

    def lax(jax: Any, u: Any, i: Any, d: Any) -> Any:
        indexed = tuple(range(i.shape[1]))
        axes = jax.lax.ScatterDimensionNumbers(tuple(range(1, u.ndim)), indexed, indexed)
        return getattr(jax.lax, primitive)(d, i, u, axes, mode="promise_in_bounds")

    return [Idiom(f"at.{method}", at), Idiom(f"lax.{primitive}", lax)]


def _idioms(case: Case) -> Idioms:
    arrays = _array_idioms(case)
    return {"numpy": arrays, "cupy": arrays, "jax": _jax_idioms(case), **_torch_idioms(case)}


def _hits(case: Case) -> Array:
    """How many updates land on each block of dst."""
    return np.bincount(_flat(*case.operands[1:])[1])


def _least_bytes(case: Case) -> int:
    updates, indices, _ = case.operands
    touched = int(np.count_nonzero(_hits(case))) * int(updates[0].nbytes)
    # `update` reads only the winners and writes them; a reduction reads all, and dst too.
    losers_too = 0 if case.attributes["reduction"] == "update" else updates.nbytes
    return indices.nbytes + losers_too + 2 * touched


def _is_some_sum(case: Case, expected: Array, result: Array) -> bool:
    # Partial sums and their rounding errors each grow as the root of the number of terms.
    tolerance = 16 * float(np.finfo(expected.dtype).eps) * (int(_hits(case).max()) + 8)
    pieces = (np.array_split(a.ravel(), 1 + a.size // 2**18) for a in (expected, result))
    return all(np.abs(a - b).max() <= tolerance for a, b in zip(*pieces, strict=True))


def _has_some_winner(case: Case, expected: Array, result: Array) -> bool:
    """Whether each element comes from an update aimed at it, or is untouched if none was."""
    updates, indices, _ = case.operands
    table, places = _flat(indices, bits(result))
    wrong = table != _flat(indices, bits(expected))[0]
    # Only the places that differ from the ordered result need a closer look.
    suspects = np.flatnonzero(wrong.any(axis=1)[places])
    wrong = np.packbits(wrong, axis=1)
    matches = np.packbits(table[places[suspects]] == bits(updates)[suspects], axis=1)
    np.bitwise_and.at(wrong, places[suspects], ~matches)
    return not wrong.any()


SCATTER = Operator(
    "ScatterKernel", "scatter", _idioms, indices=1, in_place=True, least_bytes=_least_bytes
)


def _case(
    reduction: str,
    count: int,
    places: tuple[int, ...],
    block: tuple[int, ...] = (),
    dtype: str = "float32",
    draw: Callable[[tuple[int, int], int], Array] = uniform_indices,
) -> Case:
    updates, dst = normal((count, *block), (*places, *block), dtype=dtype)
    any_order = {"add": _is_some_sum, "update": _has_some_winner}.get(reduction)
    return Case(
        SCATTER,
        (updates, draw((count, len(places)), min(places)), dst),
        {"reduction": reduction},
        any_order=any_order if dst.dtype.kind == "f" else None,
        # Once dst holds the maxima, a kernel that looks before it writes has nothing left to write.
        restore=slice(None) if reduction == "max" else None,
        separable=(0, 2) if block else (),
    )


def _sorted(case: Case) -> Case:
    _, indices, dst = case.operands
    places = np.unravel_index(np.sort(_flat(indices, dst)[1]), dst.shape[: indices.shape[1]])
    return case.with_operand(1, np.stack(places, axis=1).astype(indices.dtype))


def _equal(case: Case) -> Case:
    indices = case.operands[1]
    return case.with_operand(1, np.tile(indices[0], (len(indices), 1)))


def _equal_sum(case: Case) -> Case:
    # A sum that has drifted far from zero is easier to add to in batches.
    return attrs.evolve(case.with_operand(1, np.zeros_like(case.operands[1])), restore=slice(1))


def _rows(reduction: str, dtype: str) -> Callable[[Size], Case]:
    return lambda s: _case(reduction, s.outer(2**19), (s.outer(2**19),), (s.inner(128),), dtype)


SORTED = Cliff("sorted", change=_sorted)
EQUAL = Cliff("equal", change=_equal)
EQUAL_SUM = Cliff("equal", change=_equal_sum, serial=True)

WORKLOADS = [
    Workload(
        "scatter-rows-add",
        "scatter",
        _rows("add", "float32"),
        (ODD, MISALIGNED, PADDED, SORTED, EQUAL_SUM),
        unordered_too=True,
    ),
    Workload(
        "scatter-zipf-add",
        "scatter",
        lambda s: _case(
            "add", s.outer(65536), (s.outer(50257),), (s.inner(768),), draw=zipf_indices
        ),
        (ODD, SORTED),
        unordered_too=True,
    ),
    Workload(
        "scatter-points-add",
        "scatter",
        lambda s: _case("add", s.outer(2**24), (s.side(4096), s.side(4096))),
        (ODD, MISALIGNED, PADDED, SORTED, EQUAL_SUM),
        unordered_too=True,
    ),
    Workload(
        "scatter-rows-update",
        "scatter",
        _rows("update", "float16"),
        (ODD, MISALIGNED, PADDED, SORTED, EQUAL),
        unordered_too=True,
    ),
    Workload(
        "scatter-histogram",
        "scatter",
        lambda s: _case("add", s.outer(2**24), (s.inner(256),), dtype="int32"),
        (ODD, MISALIGNED, SORTED, EQUAL),
    ),
    Workload(
        "scatter-points-max",
        "scatter",
        lambda s: _case("max", s.outer(2**24), (s.outer(2**20),)),
        (ODD, MISALIGNED, SORTED, EQUAL),
    ),
]

SWEEPS: dict[str, Callable[[int], Case]] = {
    "scatter-points": lambda n: _case("add", n, (n,)),
    "scatter-points-equal": lambda n: _equal(_case("add", n, (n,))),
    "scatter-rows": lambda n: _case("add", n // 100, (n // 100,), (100,)),
}
