"""nonzero, compress and unique, against NumPy's."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py.testing import assert_same_bits

RANDOM = np.random.default_rng(0)
ODD = np.float32([0, -0.0, np.nan, -np.nan, 1e-45, -np.inf, 2])


def assert_all_same(results, expected):
    assert type(results) is tuple
    for ours, theirs in zip(results, expected, strict=True):
        assert_same_bits(np.asarray(ours), theirs)


@pytest.mark.parametrize(
    "shape",
    [(70_001,), (0,), *(pytest.param(s, marks=pytest.mark.slow) for s in [(5, 1, 7), (3, 0)])],
)
def test_nonzero(shape):
    for array in (RANDOM.choice(ODD, shape), np.zeros(shape, bool), np.ones(shape, bool)):
        assert_all_same(acl.nonzero(array), np.nonzero(array))
        assert_all_same(acl.nonzero(Tensor.from_numpy(array).transpose()), np.nonzero(array.T))


@pytest.mark.parametrize("axis", [None, 0, -1])
@pytest.mark.parametrize("condition", [[0, 2, 1], [0.0, np.nan], [], [True] + [False] * 20])
def test_compress(condition, axis):
    array = RANDOM.choice(ODD, (3, 4))
    assert_same_bits(acl.compress(condition, array, axis), np.compress(condition, array, axis))


def test_compress_writes_out_unless_it_is_refused():
    array = np.float32([1, 2, 3])
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        acl.compress([0, 1, 1], array, out=array)
    with pytest.raises(IndexError):
        acl.compress([0, 1, 0, 1], array, out=array[:2])
    assert array.tolist() == [1, 2, 3]
    acl.compress([0, 1, 1], array, out=array[:2])
    assert array.tolist() == [2, 3, 3]


@pytest.mark.slow
@pytest.mark.parametrize("equal_nan", [True, False])
@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((40_000,), None),
        ((6, 7), None),
        ((), None),
        ((0, 2), None),
        ((30, 1), 0),
        ((300, 3), 0),
        ((1, 200, 2), -2),
        ((0, 3), 0),
        ((3, 0), 0),
    ],
)
def test_unique(shape, axis, equal_nan):
    array = np.asarray(RANDOM.choice(ODD, shape))
    arguments = (array, True, True, True, axis)
    expected = np.unique(*arguments, equal_nan=equal_nan)
    assert_all_same(acl.unique(*arguments, equal_nan=equal_nan), expected)


@pytest.mark.slow
def test_wide_slices_that_differ_only_in_their_last_element():
    array = np.zeros((5, 37), "int64")
    array[:, -1] = [2**63 - 1, -(2**63), 0, 2**63 - 1, 0]
    assert_all_same(acl.unique(array, True, axis=0), np.unique(array, True, axis=0))


@pytest.mark.slow
def test_results_are_of_the_arguments_kind_and_only_counts_are_read(monkeypatch):
    array, read, numpy = np.float32([[2, 0, 2], [1, 0, 1]]), [], Tensor.numpy
    tensor = Tensor.from_numpy(array)
    monkeypatch.setattr(Tensor, "numpy", lambda self: read.append(self.shape) or numpy(self))
    for given in (tensor, tensor.to_pyopencl(), array):
        results = [*acl.nonzero(given), acl.compress([1, 0, 1], given), acl.unique(given)]
        results += acl.unique(given, True, True, True, axis=1)
        assert {type(result) for result in results} == {type(given)}
        assert given is array or read == [()] * 4
        read.clear()


def test_unique_keeps_the_first_zero_and_one_nan():
    assert_same_bits(acl.unique(ODD[::-1]), ODD[[5, 1, 4, 6, 3]])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="scalar"):
        acl.nonzero(3)
    with pytest.raises(ValueError, match=r"one axis, got shape \(1, 1\)"):
        acl.compress([[1]], [1])
    for call in (lambda: acl.compress([1], [1], 1), lambda: acl.unique([1], axis=1)):
        with pytest.raises(np.exceptions.AxisError):
            call()
