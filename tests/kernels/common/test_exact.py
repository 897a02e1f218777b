"""The references' arithmetic, against the C library's."""

import ctypes.util

import numpy as np
import pytest

from acl_py.kernels.common.exact import fma
from acl_py.testing import assert_same_bits, hostile


@pytest.mark.parametrize(("name", "kind"), [("fmaf", ctypes.c_float), ("fma", ctypes.c_double)])
def test_fma_rounds_once(name, kind):
    theirs, random = (
        getattr(ctypes.CDLL(ctypes.util.find_library("m")), name),
        np.random.default_rng(0),
    )
    theirs.argtypes, theirs.restype, dtype = [kind] * 3, kind, np.dtype(kind)
    with np.errstate(all="ignore"):
        triples = [[hostile(random, (60,), dtype) for _ in range(3)] for _ in range(150)]
        triples += [[a, b, -a * b] for a, b, _ in triples]
        # The product is a hair from half a unit of c, which rounding twice would take for a tie.
        eps = np.finfo(dtype).eps
        triples.append(np.array([[1 + eps] * 2, [eps / 2 * (1 - eps)] * 2, [1, 1 + eps]], dtype))
        for a, b, c in triples:
            expected = np.array(list(map(theirs, a.tolist(), b.tolist(), c.tolist())), dtype)
            assert_same_bits(fma(a, b, c), expected, any_nan=True)
