"""Seeded random Tensors, with the same bits on every device."""

import math
import operator
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import FLOATS, INTEGERS, DType, as_dtype
from acl_py.functions._support.call import Call, DeviceLike
from acl_py.functions._support.views import axis_index, dense, integers
from acl_py.functions.creation import Size, arange, asarray
from acl_py.functions.indexing import take
from acl_py.functions.sorting import argsort
from acl_py.functions.unary import cos, log1p, sqrt
from acl_py.kernels.common.philox import PhiloxKernel
from acl_py.runtime.device import as_device
from acl_py.runtime.tensor import Tensor

_HALF = 2**32


class Generator:
    """A stream of 64-bit words: word n is Philox4x32-10 of n. Get one from `default_rng`.

    Each element takes the next one or two, so a draw may be cut into several and give the same
    values. The methods are NumPy's, but the values are not. No draw waits for the device.
    """

    def __init__(self, seed: Any = None, *, device: DeviceLike = None) -> None:
        self._words = tuple(np.random.SeedSequence(seed).generate_state(4).tolist())
        self._used = Call(as_device(device)).upload(np.zeros((), np.int64))
        self._drawing = threading.Lock()

    def random(self, size: Size | None = None, dtype: DTypeLike = np.float64) -> Tensor:
        """From 0 up to 1, in even steps."""
        wanted = _among(FLOATS, dtype)
        return asarray(_fractions(self._bits(size), wanted), wanted)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size | None = None) -> Tensor:
        """`low + (high - low) * random(size)`. Arrays broadcast."""
        drawn: Tensor = self.random(_fitting(size, low, high)) * (high - low) + low
        return drawn

    def standard_normal(self, size: Size | None = None, dtype: DTypeLike = np.float64) -> Tensor:
        """Normal, with mean 0 and variance 1, by Box and Muller's transform."""
        wanted = _among(FLOATS, dtype)
        pairs = _fractions(self._bits(size, 2), np.promote_types(wanted, np.float32))
        normal = sqrt(log1p(-pairs[::2]) * -2) * cos(pairs[1::2] * math.tau)
        return asarray(normal, wanted).reshape(_shape(size))

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size | None = None) -> Tensor:
        """`loc + scale * standard_normal(size)`. Arrays broadcast."""
        if not isinstance(scale, Tensor) and np.any(np.less(scale, 0)):
            raise ValueError(f"scale cannot be negative, got {scale}")
        drawn: Tensor = self.standard_normal(_fitting(size, loc, scale)) * scale + loc
        return drawn

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size | None = None,
        dtype: DTypeLike = np.int64,
    ) -> Tensor:
        """From `low` up to `high`, or from 0 up to `low`. No chance is off by 2^-32 of itself."""
        wanted = _among(INTEGERS, dtype)
        low, high = map(operator.index, (0, low) if high is None else (low, high))
        if not np.iinfo(wanted).min <= low < high <= np.iinfo(wanted).max + 1:
            raise ValueError(f"from {low} up to {high} is empty, or is not within {wanted}")
        span = high - low
        if span & (span - 1) == 0:
            drawn = self._bits(size) & (span - 1)
        elif span < _HALF:
            drawn = self._bits(size) % span
        else:  # the whole part of span times a fraction of 128 bits
            pairs = self._bits(size, 2)
            uppers, middle = _upper_product(pairs, span), pairs[::2] * span
            drawn = (uppers[::2] + (middle + uppers[1::2] < middle)).reshape(_shape(size))
        return asarray(drawn + low % 2**64, wanted)

    def permutation(self, src: Any, axis: int = 0) -> Tensor:
        """`src` shuffled along an axis, or the numbers below an integer in a random order."""
        if isinstance(src, int | np.integer):
            result: Tensor = argsort(self._bits(max(int(src), 0)))
        else:
            source = asarray(src, device=self._used.device)
            order = self.permutation(source.shape[axis_index(axis, source.ndim)])
            result = take(source, order, axis, bounds="skip")
        return result

    def _bits(self, size: Size | None, each: int = 1) -> Tensor:
        """The next words, in the shape `size`, or along one axis if each element takes several."""
        info = dense(_shape(size), np.dtype(np.uint64))
        counters = arange(each * info.size, device=self._used.device)
        with self._drawing:
            start, self._used = self._used, self._used + counters.size
        words = Call(start.device).compute(PhiloxKernel, counters + start, words=self._words)
        return words if each > 1 else words._view(info)


def default_rng(seed: Any = None, *, device: DeviceLike = None) -> Generator:
    """A `Generator` of Tensors. `seed` is an integer or several, and None asks the system."""
    return Generator(seed, device=device)


def _shape(size: Size | None) -> tuple[int, ...]:
    return () if size is None else integers(size)


def _fitting(size: Size | None, *parameters: Any) -> tuple[int, ...]:
    shape = np.broadcast_shapes(_shape(size), *map(np.shape, parameters))
    if size is not None and shape != _shape(size):
        raise ValueError(f"the parameters need shape {shape}, and size is {size}")
    return shape


def _among(family: tuple[DType, ...], dtype: DTypeLike) -> DType:
    if (wanted := as_dtype(dtype)) not in family:
        raise TypeError(f"dtype must be one of {', '.join(map(str, family))}, got {wanted}")
    return wanted


def _fractions(bits: Tensor, dtype: DType) -> Tensor:
    """With as many digits as `dtype` has, but in float32 at least."""
    digits = np.finfo(dtype).nmant + 1
    return (bits >> 64 - digits).astype(np.promote_types(dtype, np.float32)) * 2.0**-digits


def _upper_product(words: Tensor, factor: int) -> Tensor:
    """The upper 64 bits of each product."""
    (a, b), (c, d) = (words >> 32, words & _HALF - 1), divmod(factor, _HALF)
    middle = a * d + (b * d >> 32)
    return a * c + (middle >> 32) + ((middle & _HALF - 1) + b * c >> 32)
