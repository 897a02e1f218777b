"""Pad in plain NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.references import native, require, require_integers

# A period is the axis itself, and then this part of it.
_WAY_BACK = {"wrap": slice(0), "symmetric": slice(None, None, -1), "reflect": slice(-2, 0, -1)}


def reference(
    src: ArrayLike,
    value: ArrayLike | None = None,
    *,
    before: Sequence[int],
    after: Sequence[int],
    mode: str = "constant",
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    value = np.zeros((), src.dtype) if value is None else native(value)
    require(mode in ("constant", "edge", *_WAY_BACK), f"unknown mode {mode!r}")
    require((value.shape, value.dtype) == ((), src.dtype), f"value must be one {src.dtype}")
    for widths in (before, after):
        require(np.shape(widths) == (src.ndim,), f"{widths!r} is not a width for each axis")
        for width in widths:
            require_integers(width=width)
    axes = list(zip(src.shape, before, after, strict=True))
    require(all(sum(axis) >= 0 for axis in axes), f"cannot crop {src.shape} so far")
    for size, *ends in axes:
        has_some = size > sum(-end for end in ends if end < 0)
        require(mode == "constant" or has_some or max(ends) <= 0, "there is nothing to repeat")
    result = np.full([sum(axis) for axis in axes], value)
    if result.size and src.size:
        positions = [_positions(*axis, mode) for axis in axes]
        inside = np.ix_(*(np.flatnonzero(each >= 0) for each in positions))
        result[inside] = src[np.ix_(*(each[each >= 0] for each in positions))]
    return result


def _positions(size: int, before: int, after: int, mode: str) -> NDArray[Any]:
    """For each element along an axis of dst, its position in src, or -1 for the constant."""
    kept = np.arange(size)[max(-before, 0) : max(size + min(after, 0), 0)]
    steps = np.arange(before + size + after) - max(before, 0)
    if mode == "constant":
        return np.append(kept, -1)[np.clip(steps, -1, len(kept))]
    if mode == "edge":
        return kept.take(steps, mode="clip")
    period = np.concatenate([kept, kept[_WAY_BACK[mode]]])
    return period[steps % len(period)]
