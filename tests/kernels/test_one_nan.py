"""What computes writes one NaN, and what it leaves alone keeps its bits."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py.testing import assert_same_bits

QUIET, NEGATIVE, SIGNALLING = np.uint32([0x7FC00000, 0xFFFFFFFF, 0x7F800001]).view("float32")


@pytest.mark.parametrize(
    ("function", "last"),
    [(acl.add, QUIET), (acl.remainder, QUIET), (acl.prelu, np.inf), (acl.minimum, -np.inf)],
)
def test_arithmetic(function, last):
    lhs, rhs = np.float32([NEGATIVE, -1, np.inf]), np.float32([1, SIGNALLING, -np.inf])
    assert_same_bits(function(lhs, rhs), np.float32([QUIET, QUIET, last]))


@pytest.mark.parametrize(("dtype", "bits"), [("float16", 0x7E00), ("float64", 0x7FF8 << 48)])
def test_a_cast(dtype, bits):
    result = acl.astype(np.float32([NEGATIVE, SIGNALLING]), dtype)
    assert result.view(f"u{result.itemsize}").tolist() == [bits, bits]


@pytest.mark.parametrize(
    ("reduction", "expected"),
    [
        ("add", [QUIET, QUIET, QUIET]),
        pytest.param("mean", [QUIET, QUIET, QUIET], marks=pytest.mark.slow),
        pytest.param("min", [SIGNALLING, QUIET, -np.inf], marks=pytest.mark.slow),
    ],
)
def test_every_scatter(reduction, expected):
    """The last element is not picked. Enough numbers follow the NaN that atomics meet it."""
    updates = np.float32([NEGATIVE, NEGATIVE, -np.inf, *np.linspace(9, -9, 5000)])
    indices, start = np.int32([0, 1, 2, *[1] * 5000]), np.float32([SIGNALLING, 1, np.inf, NEGATIVE])
    for kind, at in ((acl.ScatterKernel, indices[:, None]), (acl.ScatterElementsKernel, indices)):
        inputs = [Tensor.from_numpy(updates), Tensor.from_numpy(at)]
        infos = (*(each.info for each in inputs), acl.TensorInfo.of(start))
        kernel = kind.configure(*infos, reduction=reduction)
        for name in kernel.explain().capable:
            kernel.with_variant(name).run_op(*inputs, dst := Tensor.from_numpy(start))
            assert_same_bits(dst.numpy(), np.float32([*expected, NEGATIVE]))
