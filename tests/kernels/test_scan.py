"""Scan: its order of additions, each variant on long rows, and cumsum."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import ScanKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.dtypes import ALL
from acl_py.kernels.common.exact import one_nan, widened
from acl_py.kernels.common.tree import tree_sum
from acl_py.testing import assert_same_bits, hostile
from tests.support import rules_of

RANDOM = np.random.default_rng(0)


def terms(*shape, dtype="float32"):
    """Finite, so that no NaN hides what follows it."""
    return (RANDOM.standard_normal(shape) * 9).astype(dtype)


def run(variant, array, **attributes):
    src, dst = map(Tensor.from_numpy, (array, np.full_like(array, 77)))
    ScanKernel.configure(src.info, **attributes).with_variant(variant).run_op(src, dst)
    return dst.numpy()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8"])
def test_every_prefix_of_the_reference_is_the_pairwise_sum(dtype):
    odd = [hostile(RANDOM, (300,), dtype) for _ in range(6)]
    rows = np.stack([terms(300, dtype=dtype), np.full(300, -0.0).astype(dtype), *odd])
    with np.errstate(all="ignore"):
        sums = [tree_sum(widened(rows[:, :count])).astype(dtype) for count in range(301)]
    sums = one_nan(np.stack(sums, axis=1))
    for exclusive, expected in ((False, sums[:, 1:]), (True, sums[:, :-1])):
        assert_same_bits(ScanKernel.reference(rows, exclusive=exclusive), expected)
        backwards = ScanKernel.reference(rows.T[::-1], axis=0, exclusive=exclusive, reverse=True)
        assert_same_bits(backwards, expected.T[::-1])


@pytest.mark.parametrize(
    "variant", ["cores", "general", pytest.param("tiles", marks=pytest.mark.slow)]
)
def test_rows_of_many_tiles(variant):
    for shape, axis in [
        ((140_001,), 0),  # more of the largest tile than one pass adds up
        ((3, 8193), 1),
        ((2, 4100, 11), 1),
        ((700, 3), 0),
        ((70, 600), 0),
        ((300, 61), 1),
        ((5, 1), 1),
    ]:
        array = terms(*shape)
        for exclusive, reverse in np.ndindex(2, 2):
            attributes = {"axis": axis, "exclusive": bool(exclusive), "reverse": bool(reverse)}
            expected = ScanKernel.reference(array, **attributes)
            assert_same_bits(run(variant, array, **attributes), expected)


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(2**18 + 9000,), (3, 8193 * 3)])
@pytest.mark.parametrize("exclusive", [False, True])
def test_one_pass_waits_for_earlier_tiles_even_if_their_sum_is_a_nan_of_all_ones(shape, exclusive):
    array = terms(*shape)
    array.view("uint32")[..., -12_000] = 2**32 - 1
    expected = ScanKernel.reference(array, exclusive=exclusive)
    assert_same_bits(run("one_pass", array, exclusive=exclusive), expected)


def test_a_long_sum_is_accurate_never_falls_and_ends_with_the_sum():
    array = abs(terms(2**18 + 77)) ** 5
    sums = acl.cumsum(array)
    np.testing.assert_allclose(sums, np.cumsum(array, dtype="float64"), rtol=4e-7)
    assert (sums[1:] >= sums[:-1]).all()
    assert_same_bits(sums[-1:], tree_sum(array[None]))


def test_float16_is_rounded_once():
    assert acl.cumsum(np.float16([2048, 1, 1, 65504, -65504])).tolist() == [
        *(2048, 2048, 2050, np.inf, 2050)
    ]


@pytest.mark.parametrize(
    ("rule", "infos", "attributes"),
    [
        ("scan.axis-range", [Info((), "F32")], {}),
        ("scan.exclusive", [Info((3,), "F32")], {"exclusive": 1}),
        ("scan.dtype", [Info((3,), "bool")], {}),
        ("scan.dst-shape", [Info((3,), "F32"), Info((4,), "F32")], {}),
        ("scan.dst-dtype", [Info((3,), "S32"), Info((3,), "S64")], {}),
    ],
)
def test_each_rule_can_be_the_only_violation_and_has_a_repair(rule, infos, attributes):
    status = ScanKernel.validate(*infos, **attributes)
    assert rules_of(status) == [rule]
    assert status.suggest()


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_cumsum_has_numpys_dtypes(dtype):
    assert acl.cumsum(np.zeros((2, 0), dtype)).dtype == np.cumsum(np.zeros(1, dtype)).dtype


def test_cumsum_has_numpys_arguments():
    array = RANDOM.integers(-128, 128, (3, 4, 5)).astype("int8")
    for arguments in [(), (0,), (-1,), (1, "int8")]:
        expected = np.cumsum(array[:, ::-1], *arguments)
        assert_same_bits(acl.cumsum(array[:, ::-1], *arguments), expected)
        assert_same_bits(
            acl.cumsum(Tensor.from_numpy(array)[:, ::-1], *arguments).numpy(), expected
        )
    assert acl.cumsum(3, 0).tolist() == [3]
    assert acl.cumsum([1, 2, 3], exclusive=True, reverse=True).tolist() == [5, 3, 0]
    tensor = Tensor.from_numpy(np.arange(5))
    assert acl.cumsum(tensor, out=tensor).numpy().tolist() == [0, 1, 3, 6, 10]
