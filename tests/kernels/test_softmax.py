import numpy as np
import pytest

import acl_py as acl
from acl_py import SoftmaxKernel
from acl_py.testing import assert_same_bits
from tests.kernels.row_wise import HELD_ROWS, LONG_ROWS, check_variants, normal


@pytest.mark.slow
@pytest.mark.parametrize(("shape", "axes"), LONG_ROWS[:2] + HELD_ROWS)
def test_every_variant_takes_long_rows_in_place(shape, axes):
    check_variants(SoftmaxKernel, normal(*shape), axis=axes[0], in_place=True)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_the_reference_is_accurate_at_a_large_offset(dtype):
    src = normal(4, 50, 3, dtype=dtype) + 1000
    powers = np.exp(src.astype(np.longdouble) - 1000)
    exact, limits = powers / powers.sum(1, keepdims=True), np.finfo(dtype)
    close = {"rtol": 4 * limits.eps, "atol": limits.smallest_subnormal}
    np.testing.assert_allclose(SoftmaxKernel.reference(src, axis=1), exact, **close)
    close["atol"] = 4 * limits.eps
    np.testing.assert_allclose(
        SoftmaxKernel.reference(src, axis=1, log=True), np.log(exact), **close
    )


@pytest.mark.parametrize("mask", [-np.inf, np.finfo("float32").min, -10_000])
def test_masked_entries_at_the_end_change_no_bit(mask):
    src = normal(3, 37)
    masked = acl.softmax(np.pad(src, [(0, 0), (0, 475)], constant_values=mask))
    assert_same_bits(masked, np.pad(SoftmaxKernel.reference(src), [(0, 0), (0, 475)]))


def test_rows_that_have_no_softmax_give_one_nan():
    src = np.tile(np.float32([[1, -np.nan], [np.inf, 1], [-np.inf, -np.inf]]), 20)
    assert_same_bits(acl.softmax(src), np.full_like(src, np.nan))
