"""What NumPy cannot check of a Tensor's operators: aliasing, refusals, and who computes."""

import operator

import numpy as np
import pytest

import acl_py as acl
from acl_py.runtime.queue import Queue

X = np.arange(9, dtype="float32").reshape(3, 3)


@pytest.mark.parametrize(
    "statement",
    [
        "x += x.T",
        "x[1:] -= x[:-1]",
        "x -= x[0]",
        "x[::-1] = x",
        "x[[2, 0]] = x[:2]",
        "x[[0, 0, 1]] += 1",
        "x[x > 4] = x[2, 2]",
        "x[1] = x[2:, ::-1]",
        "i[i] = i[::-1]",
        "view = x.reshape(-1); view += 1",
        "copied = x.T.reshape(-1); copied += 1",
        "picked = x[[0]]; picked += 1",
    ],
)
def test_everything_is_read_before_anything_is_written(statement):
    theirs = {"x": X.copy(), "i": np.array([1, 2, 0])}
    ours = {name: acl.asarray(each) for name, each in theirs.items()}
    tensors = dict(ours)
    # NumPy itself would read indices that it has overwritten.
    exec(statement.replace("i[i] = i[::-1]", "i[i.copy()] = i[::-1].copy()"), theirs)
    exec(statement, ours)
    for name, tensor in tensors.items():
        assert ours[name] is tensor
        assert tensor.tolist() == theirs[name].tolist()


@pytest.mark.parametrize(
    ("statement", "error", "cause"),
    [
        ("i /= 2", TypeError, "gives float64"),
        ("x[0] += x", ValueError, r"shape \(3, 3\)"),
        ("x += None", TypeError, "unsupported operand"),
        ("x[[0, 3]] = 1", IndexError, "is 3, outside"),
        ("x[i[:0], i[0] * 0 + 9]", IndexError, "9.*axis 1"),
        ("x[i[0] * 0 - 9, i[:0]] = 1", IndexError, "-9.*axis 0"),
        ("x[[0, 1]] = x", ValueError, "cannot be assigned"),
        ("x[[True, False]] = 1", IndexError, "mask of shape"),
        ("x[[0, 1], [0, 1, 2]]", IndexError, "do not broadcast"),
        ("x[x]", IndexError, "integers or bools"),
        ("x[i, i, i]", IndexError, "too many"),
        ("x[1.0]", TypeError, "must be an integer"),
        ("i[0] = 2**70", OverflowError, "too large"),
        ("x.reshape(2, -1)", ValueError, "cannot be reshaped"),
        ("x.T.reshape(9, copy=False)", ValueError, "no view"),
        ("bool(x)", ValueError, "ambiguous"),
        ("float(x)", TypeError, "rank 0"),
        ("x.item()", ValueError, "not one number"),
        ("range(x[0, 0])", TypeError, "not an integer"),
        ("np.copyto(x, 1)", TypeError, "ndarray"),
        ("acl.asarray(x, 'int8', copy=False)", ValueError, "copy is False"),
        ("acl.zeros(-1)", ValueError, "size"),
        ("acl.arange(0, 1, 0)", ValueError, "never lead"),
        ("acl.arange(x)", TypeError, "one real number"),
        ("acl.stack([x, i])", ValueError, "one shape"),
        ("acl.split(x, 2)", ValueError, "equal parts"),
        ("acl.bincount(x[0])", TypeError, "integers"),
        ("acl.bincount(i, x)", ValueError, "same shape"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(statement, error, cause):
    x, i = acl.asarray(X), acl.asarray([1, 2, 0])
    with pytest.raises(error, match=cause):
        exec(statement, {"x": x, "i": i, "np": np, "acl": acl})
    assert (x.tolist(), i.tolist()) == (X.tolist(), [1, 2, 0])


def test_numpy_s_own_functions_and_operators_still_give_its_arrays():
    x, total = acl.asarray(X), np.zeros_like(X)
    for function in (np.exp, np.sum, np.mean, np.argmax, np.cumsum, np.flip, np.std, X.__add__):
        assert type(function(x)) is type(function(X))
        np.testing.assert_array_equal(function(x), function(X))
    assert np.reshape(x, -1).flags.writeable
    assert type(np.concatenate([x, x])) is np.ndarray
    assert operator.iadd(total, x) is total
    assert {type(each) for each in (x + X, np.float32(2) + x, np.transpose(x))} == {acl.Tensor}


def test_one_element_is_a_python_number():
    x, i = acl.asarray(X), acl.asarray([1, 2, 0])
    assert (x[1:2, 1].item(), int(x[1, 2]), float(i[1]), f"{x[0, 1]:.1f}") == (4, 5, 2, "1.0")
    assert ("abc"[i[1]], x[: i[1]].shape, x.ndim, x.size) == ("c", (2, 3), 2, 9)


def test_one_value_is_assigned_by_a_mask_with_no_wait(monkeypatch):
    x = acl.asarray(X)
    with monkeypatch.context() as patch:
        patch.delattr(Queue, "read")
        x[x[:, 0] > 0] = -1
    assert x.tolist() == [[0, 1, 2], [-1] * 3, [-1] * 3]
