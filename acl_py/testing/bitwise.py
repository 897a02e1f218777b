"""Comparing arrays by their bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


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


def ulps_apart(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.float64]:
    """How many floats lie from one to the other. A NaN is infinitely far from anything."""
    sign = np.uint64(1 << 8 * first.dtype.itemsize - 1)
    a, b = (
        np.where(bits(x) & sign, sign - (bits(x) ^ sign), bits(x) | sign) for x in (first, second)
    )
    with np.errstate(invalid="ignore"):
        is_nan = np.isnan(first) | np.isnan(second)
    return np.where(is_nan, np.inf, np.maximum(a, b) - np.minimum(a, b))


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
