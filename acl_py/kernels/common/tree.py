"""The order in which sums and products are taken, in plain NumPy. include/tree.cl follows it."""

import numpy as np

from acl_py.kernels.common.exact import Array


def tree_sum(array: Array) -> Array:
    """The pairwise sum over the last axis, in the array's own dtype. It is never -0."""
    with np.errstate(all="ignore"):
        return np.asarray(_in_pairs(np.add, array) + array.dtype.type(0))


def tree_product(array: Array) -> Array:
    """The pairwise product over the last axis, in the array's own dtype."""
    return _in_pairs(np.multiply, array)


def _in_pairs(combine: np.ufunc, array: Array) -> Array:
    """Combine neighbours until one element is left. An odd last one moves up unchanged."""
    with np.errstate(all="ignore"):
        while (count := array.shape[-1]) > 1:
            pairs = combine(array[..., : count - 1 : 2], array[..., 1::2])
            array = np.concatenate([pairs, array[..., count - count % 2 :]], axis=-1)
    return array[..., 0] if count else np.full(array.shape[:-1], combine.identity, array.dtype)
