"""Hostile values. NumPy makes them in bulk, from seeds that Hypothesis draws."""

import functools
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from acl_py.dtypes import FLOATS, DType, as_dtype
from acl_py.kernels.core.cases import Arrays, Draw
from acl_py.testing.bitwise import bits
from acl_py.testing.signature import KernelType, read_of
from acl_py.validate import Config


def hostile(random: np.random.Generator, shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Ordinary values, mixed with those at which kernels go wrong.

    Those are NaNs, both zeros, subnormals, infinities, integer extremes, integers that look small
    once they are cut to fewer bits, and floats that are hard to round. Some arrays are full of
    equal values.
    """
    dtype = as_dtype(dtype)
    style, rate, reach, rounding = random.random(4)  # first, so that they outlast a shrinking shape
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
    if dtype in FLOATS[1:] and rounding < 0.5:
        np.copyto(values, _near_halfway(random, values), where=random.random(shape) < 0.5)
    # Some arrays have none, or no NaN, since one would hide every later fault in a sum.
    if share := (0, 0, 0.02, 0.3, 1)[int(5 * rate)]:
        odd = _odd_values(dtype)
        picks = odd[random.integers(0, 2 + int(reach**0.5 * (len(odd) - 1)), shape)]
        np.copyto(values, picks, where=random.random(shape) < share)
    return values


def _near_halfway(random: np.random.Generator, values: NDArray[Any]) -> NDArray[Any]:
    """Each moved to halfway between two values of a narrower float, or one ulp to either side."""
    narrower = [each for each in FLOATS if each.itemsize < values.itemsize]
    lost = np.finfo(values.dtype).nmant - np.finfo(narrower[random.integers(len(narrower))]).nmant
    word = bits(values).dtype
    tail = (2 ** (lost - 1) + random.integers(-1, 2, values.shape)).astype(word)
    return np.asarray(bits(values) >> lost << lost | tail).view(values.dtype)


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


def draw_data(kernel: KernelType, config: Config, draw: Draw) -> Arrays:
    """Values for the operands that are read, shaped by the operator if it accepts them."""
    resolved = config.resolved()
    seeds = {name: draw.integer(0, 4095) for name in resolved.operands}
    arrays: dict[str, NDArray[Any]] = {}
    for name, info in resolved.operands.items():
        random = np.random.default_rng([seeds[name], len(arrays)])
        zeros = np.zeros(info.sizes, info.dtype)  # what a failure shrinks to
        arrays[name] = hostile(random, info.sizes, info.dtype) if seeds[name] else zeros
    return _shaped(kernel, resolved, arrays, np.random.default_rng(list(seeds.values())))


def data_for(kernel: KernelType, config: Config, random: np.random.Generator) -> Arrays:
    """`draw_data`, for a configuration that is given and needs no shrinking."""
    infos = (resolved := config.resolved()).operands
    arrays = {name: hostile(random, info.sizes, info.dtype) for name, info in infos.items()}
    return _shaped(kernel, resolved, arrays, random)


def _shaped(
    kernel: KernelType, config: Config, arrays: Arrays, random: np.random.Generator
) -> Arrays:
    if config.replace(profile=None).validate():
        arrays = {**arrays, **kernel.cases.data(config, arrays, random)}
    return {name: np.asarray(array) for name, array in read_of(kernel, arrays).items()}
