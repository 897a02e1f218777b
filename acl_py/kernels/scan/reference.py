"""Scan in plain NumPy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common.exact import one_nan, widened
from acl_py.kernels.common.references import native, require, require_axis, require_flags


def reference(
    src: ArrayLike, *, axis: int = -1, exclusive: bool = False, reverse: bool = False
) -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    axis = require_axis(axis, src)
    require_flags(exclusive=exclusive, reverse=reverse)
    require(src.dtype != bool, "bools cannot be added")
    result = np.zeros(src.shape, src.dtype)
    terms, sums = (np.moveaxis(a, axis, -1)[..., :: -1 if reverse else 1] for a in (src, result))
    if exclusive:
        terms, sums = terms[..., :-1], sums[..., 1:]
    if terms.size:
        with np.errstate(all="ignore"):
            sums[...] = _prefix_sums(widened(terms))
    return one_nan(result)


def _prefix_sums(terms: NDArray[Any]) -> NDArray[Any]:
    """In blocks of 2, 4, 8 and so on, the second half adds the last element of the first."""
    sums, positions = terms.copy(), np.arange(terms.shape[-1])
    for level in range((len(positions) - 1).bit_length()):
        second = positions[positions >> level & 1 == 1]
        sums[..., second] += sums[..., (second >> level << level) - 1]
    return np.asarray(sums + sums.dtype.type(0))
