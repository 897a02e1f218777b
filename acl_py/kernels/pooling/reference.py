"""Pooling in plain NumPy."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.integers import ceildiv
from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import native, require, require_flags, require_sliding


def pooling(
    src: ArrayLike,
    *,
    mode: str = "max",
    kernel_size: Any,
    stride: Any = 1,
    dilation: Any = 1,
    pad_before: Any = 0,
    pad_after: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = False,
) -> Array:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    require(mode in ("max", "average"), f"unknown mode {mode!r}")
    require_flags(count_include_pad=count_include_pad)
    axes = _axes(src, kernel_size, stride, dilation, pad_before, pad_after, ceil_mode)
    if mode == "max":
        return _maxima(src, axes, np.broadcast_to(0, src.shape))[0]
    require(src.dtype.kind == "f", f"cannot average {src.dtype}")
    require(math.prod(axis.taps for axis in axes) < 2**31, "the window is too large")
    terms = widened(src)
    total = np.zeros((*src.shape[:2], *(axis.places for axis in axes)), terms.dtype)
    counts = (axis.within(*axis.padded if count_include_pad else (0, axis.size)) for axis in axes)
    count = math.prod(np.ix_(*(each for _, each in counts)))
    with np.errstate(all="ignore"):
        for at, inside in _taps(axes):
            total = np.where(inside, total + terms[at], total)
        return one_nan((total / np.maximum(count, 1).astype(terms.dtype)).astype(src.dtype))


def pooling_positions(
    src: ArrayLike,
    *,
    kernel_size: Any,
    stride: Any = 1,
    dilation: Any = 1,
    pad_before: Any = 0,
    pad_after: Any = 0,
    ceil_mode: bool = False,
    count_from: str = "plane",
    column_major: bool = False,
) -> tuple[Array, NDArray[np.int64]]:
    """The maxima, and their positions."""
    src = native(src)
    require(count_from in ("plane", "tensor"), f"unknown count_from {count_from!r}")
    require_flags(column_major=column_major)
    axes = _axes(src, kernel_size, stride, dilation, pad_before, pad_after, ceil_mode)
    plane = math.prod(src.shape[2:])
    numbers = np.arange(plane).reshape(src.shape[2:], order="F" if column_major else "C")
    planes = np.arange(math.prod(src.shape[:2])).reshape(src.shape[:2] + (1,) * len(axes))
    return _maxima(src, axes, numbers + planes * (plane if count_from == "tensor" else 0))


class _Axis:
    def __init__(self, ceil_mode: bool, *numbers: int) -> None:
        self.size, self.taps, self.stride, self.dilation, before, after = numbers
        self.padded = -before, self.size + after
        room = before + self.size + after - (self.taps - 1) * self.dilation - 1
        self.places = 1 + (ceildiv(room, self.stride) if ceil_mode else room // self.stride)
        if ceil_mode and (self.places - 1) * self.stride - before >= self.size:
            self.places -= 1

    def within(self, low: int, high: int) -> tuple[Array, Array]:
        """For each place, where its first tap from `low` on is, and how many are below `high`."""
        starts = np.arange(self.places) * self.stride + self.padded[0]
        first, end = np.clip(-((starts - [[low], [high]]) // self.dilation), 0, self.taps)
        return starts + first * self.dilation, end - first


def _axes(src: Array, *attributes: Any) -> list[_Axis]:
    require_flags(ceil_mode=attributes[-1])
    return [_Axis(attributes[-1], *each) for each in require_sliding(src.shape, *attributes)]


def _taps(axes: Sequence[_Axis]) -> Iterator[tuple[tuple[Any, ...], Array]]:
    """Each place's taps outside the padding, in order: an index, and which places have one left."""
    along = []
    for axis in axes:
        first, count = axis.within(0, axis.size)
        taps = range(count.max(initial=0))
        along.append([((first + k * axis.dilation) % axis.size, k < count) for k in taps])
    for tap in itertools.product(*along):
        coordinates, inside = zip(*tap, strict=True)
        yield (..., *np.ix_(*coordinates)), functools.reduce(np.logical_and.outer, inside)


def _maxima(src: Array, axes: Sequence[_Axis], numbers: Array) -> tuple[Array, NDArray[np.int64]]:
    shape, kind = (*src.shape[:2], *(axis.places for axis in axes)), src.dtype.kind
    lowest = -np.inf if kind == "f" else 0 if kind == "b" else np.iinfo(src.dtype).min
    best, positions = np.full(shape, lowest, src.dtype), np.full(shape, -1, np.int64)
    with np.errstate(invalid="ignore"):
        for at, inside in _taps(axes):
            x = src[at]
            above = (x > best) | ((x != x) & (best == best))
            if kind == "f":
                above |= (x == best) & np.signbit(best) & ~np.signbit(x)
            wins = inside & (above | (positions < 0))
            best, positions = np.where(wins, x, best), np.where(wins, numbers[at], positions)
        return one_nan(best), positions
