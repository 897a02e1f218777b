"""What the tests of row-wise operators share."""

import numpy as np

from acl_py import Tensor
from acl_py.testing import assert_same_bits

# Shapes and axes that take a row in several segments, at odd offsets, and across several runs.
LONG_ROWS = [((3, 70_001), (1,)), ((1100, 45), (0,)), ((9, 3, 2001), (0, 2))]


# The most that a work-group's registers hold, rows that end within a chunk, and many rows.
HELD_ROWS = [(shape, (1,)) for shape in ((2, 53_248), (3, 9001), (140, 4097))]


def normal(*shape, dtype="float32"):
    return np.random.default_rng(shape).normal(1, 3, shape).astype(dtype)


def check_variants(kind, *given, in_place=False, **attributes):
    """Each variant gives the reference's bits."""
    expected = kind.reference(*given, **attributes)
    src, *others = map(Tensor.from_numpy, given)
    kernel = kind.configure(src.info, *(each.info for each in others), **attributes)
    for name in kernel.explain().capable:
        src = Tensor.from_numpy(given[0])
        dst = src if in_place else Tensor.from_numpy(np.full_like(expected, 77))
        kernel.with_variant(name).run_op(src, *others, dst)
        assert_same_bits(dst.numpy(), expected)
