"""Calls of scatter, for the fuzzer and the explorer."""

import itertools
import math
import typing
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import ALL, INTEGERS, NUMBERS
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.common.references import positions
from acl_py.kernels.core.cases import Arrays, Cases, Draw, likely_indices
from acl_py.kernels.scatter.config import Reduction, ScatterConfig
from acl_py.kernels.scatter.reference import reference
from acl_py.tensor_info import MAX_RANK, TensorInfo

_TRIED_IN_FULL = 5  # the most updates of one element for which every order is tried


def _build(draw: Draw) -> ScatterConfig:
    reduction = draw.choice(typing.get_args(Reduction))
    dtype = draw.dtype(NUMBERS if reduction in ("sub", "mean") else ALL)
    batch = draw.shape(0, MAX_RANK - 1, edges=(32, 256, 2048, 2**14))  # long runs, a tile, a task
    indexed = draw.shape(1, MAX_RANK, edges=(256, 2**13))  # a digit of the sort, a private table
    room = MAX_RANK - max(len(batch), len(indexed))
    block = draw.shape(0, room) if draw.choice((False, True)) else ()
    return ScatterConfig(
        TensorInfo(batch + block, dtype),
        TensorInfo((*batch, len(indexed)), draw.dtype(INTEGERS)),
        TensorInfo(indexed + block, dtype),
        reduction=reduction,
        zero_init=draw.choice((False, True)),
        bounds=draw.choice(typing.get_args(Bounds)),
        wrap_negative=draw.choice((False, True)),
        ordered=draw.choice((True, False)),
        include_self=draw.choice((True, False)),
    )


def _data(config: ScatterConfig, arrays: Arrays, random: np.random.Generator) -> Arrays:
    sizes = config.dst.sizes[: config.indices.sizes[-1]]
    return {"indices": likely_indices(arrays["indices"], sizes, random)}


def _keeps_nan_bits(config: ScatterConfig) -> bool:
    """All do but the sums that a GPU's own float atomics may make."""
    return config.ordered or config.reduction not in ("add", "sub") or config.dst.dtype == "float16"


def _matches_some_order(config: ScatterConfig, arrays: Arrays, result: NDArray[Any]) -> bool:
    """Whether `ordered=False` explains each difference from the reference."""
    rounds = result.dtype.kind == "f" and config.reduction in ("add", "sub", "mul")
    if config.ordered or not (rounds or config.reduction == "update"):
        return False
    updates, indices, dst = arrays["updates"], arrays["indices"], arrays["dst"]
    indexed = dst.shape[: indices.shape[-1]]
    at, kept = positions(indices, indexed, config.bounds, config.wrap_negative)
    kept = kept.all(axis=-1).reshape(-1)
    slots = np.ravel_multi_index(tuple(at.reshape(-1, len(indexed))[kept].T), indexed)
    width = math.prod(dst.shape[len(indexed) :])
    blocks, got = updates.reshape(-1, width)[kept], result.reshape(-1, width)
    start = (np.zeros_like(dst) if config.zero_init else dst).reshape(-1, width)
    if not config.include_self:
        start = np.full_like(start, config.reduction == "mul")
    expected = reference(updates, indices, dst, **config.attributes).reshape(-1, width)
    with np.errstate(all="ignore"):
        different = ~_same(got, expected, any_nan=rounds)
        if _keeps_nan_bits(config) and (different != ~_same(got, expected, any_nan=False)).any():
            return False
        for slot in np.flatnonzero(different.any(axis=1)):
            sent, lanes = blocks[slots == slot], different[slot]
            if not len(sent):
                return False
            if rounds:
                terms = -sent if config.reduction == "sub" else sent
                step = np.multiply if config.reduction == "mul" else np.add
                right = _reachable(
                    step, start[slot, lanes], terms[:, lanes], got[slot, lanes]
                ).all()
            else:  # one whole block is the last
                right = _same(sent, got[slot], any_nan=False).all(axis=1).any()
            if not right:
                return False
    return True


def _same(a: NDArray[Any], b: NDArray[Any], *, any_nan: bool) -> NDArray[np.bool_]:
    same: NDArray[np.bool_] = a.view(f"u{a.itemsize}") == b.view(f"u{b.itemsize}")
    return same | (np.isnan(a) & np.isnan(b)) if any_nan else same


def _reachable(
    step: np.ufunc, start: NDArray[Any], terms: NDArray[Any], got: NDArray[Any]
) -> NDArray[np.bool_]:
    """For each column, whether applying its terms to `start` in some order can give `got`.

    With too many orders to try, `got` must lie within the rounding error that any order can make.
    """
    if len(terms) <= _TRIED_IN_FULL:
        orders = np.array(list(itertools.permutations(range(len(terms)))), int)
        totals = np.broadcast_to(start, (len(orders), len(start)))
        for picks in orders.T:
            totals = step(totals, terms[picks])
        return np.asarray(_same(totals, got, any_nan=True).any(axis=0))
    limits, values = np.finfo(got.dtype), np.vstack([start, terms]).astype(np.longdouble)
    error = np.expm1(len(values) * np.longdouble(limits.eps))
    exact, sizes = step.reduce(values), np.abs(values)
    if step is np.multiply:
        too_large = np.maximum(sizes, 1).prod(axis=0) * (1 + error) > limits.max
        too_small = np.minimum(sizes, 1).prod(axis=0) < limits.tiny * (1 + error)
        near = np.abs(got - exact) <= error * np.abs(exact)
        same_sign = np.signbit(got) == np.signbit(exact)
        fits = np.where(np.isnan(got), too_large & too_small, near | too_large | too_small)
        return np.asarray(~np.isnan(exact) & fits & (same_sign | np.isnan(got)))
    up, down = (np.maximum(s * values, 0).sum(axis=0) * (1 + error) > limits.max for s in (1, -1))
    near = np.isfinite(exact) & (np.abs(got - exact) <= error * sizes.sum(axis=0))
    # A sum is -0 only if every term is, and then it is so in any order.
    near &= ~((got == 0) & (np.signbit(got) | np.signbit(values).all(axis=0)))
    outcomes = [np.isnan(got), got == np.inf, got == -np.inf]
    possible = [up & down & np.isinf(exact), up & (exact > -np.inf), down & (exact < np.inf)]
    return np.asarray(np.select(outcomes, possible, near))


CASES = Cases(
    example=ScatterConfig(
        TensorInfo((6,), "float32"),
        TensorInfo((6, 2), "int32"),
        TensorInfo((5, 6), "float32"),
        reduction="add",
    ),
    build=_build,
    data=_data,
    keeps_nan_bits=_keeps_nan_bits,
    allows=_matches_some_order,
)
