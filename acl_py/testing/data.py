"""Hostile values, and comparing arrays by their bits."""

import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from acl_py.dtypes import DType, as_dtype


def hostile(random: np.random.Generator, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Ordinary values, mixed with those at which kernels go wrong.

    Those are NaNs, both zeros, subnormals, infinities, integer extremes, and integers that look
    small once they are cut to fewer bits. Some arrays are full of ties.
    """
    dtype = as_dtype(dtype)
    style, rate, reach = random.random(3)
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < (0.5, 0.5, 0.03, 0.97)[int(4 * style)])
    plain: NDArray[Any]
    if style < 0.3:
        plain = random.integers(0 if dtype.kind == "u" else -2, 4, shape)
    elif dtype.kind == "f" and style < 0.9:
        plain = random.standard_normal(shape)
    else:
        plain = np.frombuffer(random.bytes(dtype.itemsize * int(np.prod(shape))), dtype)
    values = np.array(plain, dtype).reshape(shape)
    # Some arrays have none, or no NaN, since one would hide every later fault in a sum.
    if share := (0, 0, 0.02, 0.3, 1)[int(5 * rate)]:
        odd = _odd_values(dtype)
        picks = odd[random.integers(0, 2 + int(reach * (len(odd) - 1)), shape)]
        np.copyto(values, picks, where=random.random(shape) < share)
    return values


@functools.cache
def _odd_values(dtype: DType) -> NDArray[Any]:
    if dtype.kind != "f":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        wrapping = [sign * 2**n + 1 for n in (32, 31, 16, 8, 53, 63) for sign in (1, -1)]
        options = [0, high, low, 1, -1, *wrapping, high - 1, low + 1]
        return np.array([value for value in options if low <= value <= high], dtype)
    limits = np.finfo(dtype)
    sizes = np.array([0, limits.smallest_subnormal, limits.tiny, limits.max, np.inf, np.nan], dtype)
    signalling = (bits(sizes[4:5]) + 1).view(dtype)
    sizes = np.concatenate([sizes, signalling])
    sign = bits(np.array([-0.0], dtype))
    return np.stack([bits(sizes), bits(sizes) | sign], axis=1).reshape(-1).view(dtype)


def bits(array: NDArray[Any]) -> NDArray[Any]:
    """A view of the elements as unsigned integers."""
    return array.view(f"u{array.dtype.itemsize}")


def differing(actual: NDArray[Any], expected: NDArray[Any], any_nan: bool) -> NDArray[np.bool_]:
    """Where the bits differ. With `any_nan`, one NaN stands for any other."""
    different = np.asarray(bits(actual) != bits(expected))
    if any_nan and actual.dtype.kind == "f" and different.any():
        with np.errstate(invalid="ignore"):
            different &= ~(np.isnan(actual) & np.isnan(expected))
    return different


def describe(actual: NDArray[Any], expected: NDArray[Any], different: NDArray[np.bool_]) -> str:
    at = tuple(map(int, np.argwhere(different)[0]))
    got, wanted = (f"{array[at]} ({int(bits(array)[at]):#x})" for array in (actual, expected))
    return f"{different.sum()} of {actual.size} elements differ; {at} is {got}, not {wanted}"


def assert_same_bits(
    actual: NDArray[Any], expected: NDArray[Any], *, any_nan: bool = False
) -> None:
    """Raise AssertionError unless the shapes, dtypes and bits are equal."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        raise AssertionError(
            f"got {actual.dtype} {actual.shape}, expected {expected.dtype} {expected.shape}"
        )
    if (different := differing(actual, expected, any_nan)).any():
        raise AssertionError(describe(actual, expected, different))
