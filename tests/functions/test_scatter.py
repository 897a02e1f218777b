"""The function `scatter`."""

import numpy as np
import pyopencl.array
import pytest

import acl_py as acl
from tests.support import rules_of


def test_it_returns_a_copy_with_numpys_habits():
    data = np.zeros((2, 3), ">f4")
    result = acl.scatter(data, [[0, 1], [-1, -1], [0, 1]], [2.0, 3, 4], reduction="add")
    np.testing.assert_array_equal(result, np.array([[0, 6, 0], [0, 0, 3]], "f4"), strict=True)
    assert not data.any()
    with pytest.raises(IndexError, match=r"indices\[0, 0\] is 2"):
        acl.scatter(data, [[2, 0]], 1)


@pytest.mark.parametrize("updates", [7, [7, 7, 7], [[7], [7]], np.full(3, 7, "uint8")])
def test_updates_broadcast_and_lists_take_the_dtype_of_data(updates):
    result = acl.scatter(np.zeros((3, 3), "uint8"), [[0], [2]], updates)
    np.testing.assert_array_equal(result, np.array([[7] * 3, [0] * 3, [7] * 3], "u1"), strict=True)


@pytest.mark.parametrize("updates", [2.5, -1, [256], float("nan"), "7"])
def test_an_update_that_the_dtype_cannot_hold_is_refused(updates):
    with pytest.raises(ValueError, match="uint8"):
        acl.scatter(np.zeros(3, "uint8"), [[0]], updates)


def test_a_mismatch_is_refused_by_its_rule():
    with pytest.raises(acl.ValidationError) as refusal:
        acl.scatter(np.zeros((3, 3), "float32"), [[0.0]], np.zeros(2, "float64"))
    expected = ["scatter.updates-shape", "scatter.updates-dtype", "scatter.index-dtype"]
    assert rules_of(refusal) == expected


def test_it_returns_the_kind_that_it_was_given():
    data = acl.Tensor.from_numpy(np.arange(3, dtype="uint8"))
    result = acl.scatter(data[::-1], [[1]], 9)
    assert result.numpy().tolist() == [2, 9, 0]
    result = acl.scatter(data.to_pyopencl(), [[1]], 9)
    assert isinstance(result, pyopencl.array.Array)
    assert result.get().tolist() == [0, 9, 2]
    assert data.numpy().tolist() == [0, 1, 2]


@pytest.mark.parametrize("make", [np.array, acl.Tensor.from_numpy])
def test_out_receives_the_result_and_keeps_its_values_on_an_error(make):
    data, out = make(np.arange(3, dtype="uint8")), make(np.full(3, 5, "uint8"))
    with pytest.raises(IndexError):
        acl.scatter(data, [[3]], 9, out=out)
    assert np.asarray(out).tolist() == [5, 5, 5]
    assert acl.scatter(data, [[1]], 9, out=out) is out
    assert np.asarray(out).tolist() == [0, 9, 2]
    assert acl.scatter(data, [[1], [2]], data[:2], out=data) is data
    assert np.asarray(data).tolist() == [0, 0, 1]
    with pytest.raises(ValueError, match="out is"):
        acl.scatter(data, [[1]], 9, out=out[:2])
