"""The inputs of the golden cases. Every digest depends on them, so they must never change.

They are cut from SHAKE-128 by integer arithmetic, and owe nothing to a library's generator.
"""

import hashlib
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType
from acl_py.tensor_info import TensorInfo

# Ordinary values show the order of additions, which a NaN would hide. Tiny ones are small integers,
# and in the first operand floats around the smallest normal one.
STYLES = ("ordinary", "hostile", "tiny")


def golden_values(
    info: TensorInfo, place: int, style: str, constraints: Mapping[str, Any]
) -> NDArray[Any]:
    """The values of the operand at this `place` among those that are read.

    Args:
        constraints: Any of `"between": [low, high]` for whole numbers, `"positive": True`, and
            `"sorted": True` for the last axis.
    """
    dtype, stream = info.dtype, hashlib.shake_128(f"{place} {style}".encode())
    noise, dice = np.frombuffer(stream.digest(16 * info.size), "<u8").reshape(-1, 2).T
    if "between" in constraints:
        values = _between(noise, *constraints["between"]).astype(dtype)
    elif dtype.kind == "b":
        values = dice % (2 if style == "ordinary" else 64) == 0
        values ^= style == "hostile"
    elif dtype.kind == "f":
        values = _floats(noise, dice, dtype, "ordinary" if place and style == "tiny" else style)
    else:
        values = _integers(noise, dice, dtype, style)
    if constraints.get("positive"):
        values = (values.view(f"u{dtype.itemsize}") << 1 >> 1).view(dtype)
    values = values.reshape(info.sizes)
    return np.sort(values, kind="stable") if constraints.get("sorted") else values


def _between(noise: NDArray[np.uint64], low: int, high: int) -> NDArray[np.int64]:
    return (noise % (high - low + 1)).astype(np.int64) + low


def _integers(
    noise: NDArray[np.uint64], dice: NDArray[np.uint64], dtype: DType, style: str
) -> NDArray[Any]:
    reach = 3 if style == "tiny" else 100
    values = _between(noise, -reach * (dtype.kind == "i"), reach).astype(dtype)
    if style != "hostile":
        return values
    extremes = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1], dtype)[noise % 4]
    return np.choose(dice.astype(np.uint8) % 4, [values, extremes, *[noise.astype(dtype)] * 2])


def _floats(
    noise: NDArray[np.uint64], dice: NDArray[np.uint64], dtype: DType, style: str
) -> NDArray[Any]:
    width, digits = 8 * dtype.itemsize, int(np.finfo(dtype).nmant)
    top = 2 ** (width - 1 - digits) - 1  # the exponent field of infinity
    bias, fraction = top // 2, noise & (2**digits - 1)
    # From 1/8 to 8, so that a long product neither overflows nor vanishes.
    exponent = dice % 4 if style == "tiny" else dice % 6 + (bias - 3)
    magnitude = exponent << digits | fraction
    if style == "hostile":
        infinity, normal = top << digits, 1 << digits
        nans = infinity | normal // 2, infinity | normal // 2 | 5, infinity | 1
        special = [0, 0, 1, normal - 1, normal, bias << digits, infinity - 1, infinity, *nans]
        kinds = [
            np.array(special, np.uint64)[(noise >> 8) % len(special)],
            (dice >> 8) % top << digits | fraction,
            ((dice >> 8) % 24 + (bias - 14)) << digits | fraction,
        ]
        # The last quarter is spared, so that some rows have finite sums.
        kind = np.where(np.arange(noise.size) < math.ceil(0.75 * noise.size), dice >> 61, 7)
        magnitude = np.select([kind == 0, kind < 3, kind < 6], kinds, magnitude)
    signed: NDArray[np.uint64] = magnitude | noise >> 63 << (width - 1)
    return signed.astype(f"u{dtype.itemsize}").view(dtype)
