"""A newcomer's habits and slips: each works as in NumPy, or gets an error that names its cause."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits

Z = np.zeros(4, "float32")
M, X = np.ones((2, 3), "float32"), np.ones((1, 4, 5, 5), "float32")
MASKED = np.ma.masked_less(np.arange(4, dtype="float32"), 1)
ROWS = Info((5, 8), "F32"), Info((5, 1), "S32"), Info((10, 8), "F32")


def test_truth_length_and_iteration_are_numpys():
    one, rows = Tensor.from_numpy(np.float32(1)), Tensor.from_numpy([[0, 1], [2, 3], [4, 5]])
    assert not acl.greater(one, 2)
    assert acl.greater(one, 0)
    assert not rows[:1, :1]
    assert len(rows) == 3
    assert [row.numpy().tolist() for row in rows] == [[0, 1], [2, 3], [4, 5]]
    for ambiguous in (rows, rows[:0]):
        with pytest.raises(ValueError, match="ambiguous"):
            bool(ambiguous)
    for function in (len, iter):
        with pytest.raises(TypeError, match="rank 0"):
            function(one)


@pytest.mark.parametrize("count", [2, 5, 100])
def test_flat_indices_are_told_to_add_an_axis(count):
    status = acl.ScatterKernel.validate(Info((count, 8), "F32"), Info((count,), "S32"), ROWS[2])
    assert status.suggest()[0].changes == (f"indices.shape: ({count},) -> ({count}, 1)",)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: acl.scatter(Z, [1, 2], [3, 4]), ValueError, r"try: +indices.shape = \(2, 1\)"),
        (lambda: acl.scatter(Z, [[1]], None), ValueError, "None is not a real number"),
        (lambda: acl.scatter(Z, [[1]], "3"), ValueError, "'3' is not a real number"),
        (lambda: acl.scatter(Z, [[2**70]], 5), ValueError, "does not fit in 64 bits"),
        (lambda: acl.greater(Z, None), ValueError, "None is not a real number"),
        (lambda: Tensor.from_numpy([1.5, 2], Info((2,), "int32")), ValueError, "1.5 is not"),
        (lambda: Tensor.from_numpy(MASKED), TypeError, "lose its mask"),
        (lambda: acl.add(Z, Z, out=MASKED), TypeError, "stale mask"),
        (lambda: acl.matmul(Z, Z, Z), TypeError, "2 positional arguments"),
        (lambda: acl.quantized_matmul(Z, Z, Z), TypeError, "2 positional arguments"),
        (lambda: acl.invert(Z), TypeError, "invert takes integers or bools, got float32$"),
        (lambda: acl.left_shift(1, Z), TypeError, "integers or bools, got int and float32"),
        (lambda: acl.bitwise_or(np.uint64(1), np.int8(1)), TypeError, "promote to float64"),
        (lambda: acl.sign(True), TypeError, "sign takes integers or floats, got bool"),
        (lambda: acl.layer_norm(Z, np.array([2, 3])), ValueError, "normalized_shape must"),
        (lambda: acl.unique(Z, axis=2**70), ValueError, f"axis {2**70} is out of bounds"),
        (lambda: acl.compress([1], Z, 0.5), TypeError, "axis must be an integer, got 0.5"),
        (lambda: acl.concatenate([Z], 2**70), ValueError, f"axis {2**70} is out of bounds"),
        (lambda: acl.pad(Z, {2**70: 1}), ValueError, f"axis {2**70} is out of bounds"),
        (lambda: acl.max_pool2d(X, 2, 1.0), ValueError, "stride must be an integer, or a tuple"),
        (lambda: acl.sum(M, keepdims=1), ValueError, "keepdims must be True or False"),
        (lambda: acl.pad(Z, 2**61), ValueError, rf"shape \({2**62 + 4},\) has too many elements"),
        (lambda: acl.Device.find(0), TypeError, "name must be"),
        (lambda: acl.ScatterKernel.validate(*ROWS, reducton="add"), TypeError, "is it 'reduction'"),
        (lambda: acl.ScatterKernel.configure(*ROWS[:2]), TypeError, "'dst': scatter takes"),
        (lambda: acl.ScatterKernel.validate(*ROWS, device="no such"), acl.DeviceError, "no such"),
    ],
)
def test_an_error_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_a_shape_may_be_an_array():
    matrix = np.arange(6, dtype="float32").reshape(2, 3)
    assert_same_bits(acl.layer_norm(matrix, np.array([2, 3])), acl.layer_norm(matrix, (2, 3)))


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("max_pool2d", {"kernel_size": 3, "stride": 2, "padding": 1, "dilation": 2}),
        ("conv2d", {"stride": 2, "padding": (0, 1), "dilation": 2}),
        ("conv_transpose2d", {"stride": 2, "padding": 1, "output_padding": 1}),
    ],
)
def test_a_tuple_of_one_goes_for_every_axis(name, how):
    given = {"input": np.arange(30, dtype="float32").reshape(1, 1, 5, 6)}
    given |= {} if "pool" in name else {"weight": Z.reshape(1, 1, 2, 2) + 1}
    ones, twos = ({key: (value,) * count for key, value in how.items()} for count in (1, 2))
    assert_same_bits(getattr(acl, name)(**given, **ones), getattr(acl, name)(**given, **twos))


def ones(*shape):
    return np.broadcast_to(np.float32(1), shape)


RELU = "epilogue = Epilogue(activation='relu', alpha=None, beta=None)"
ADVICE = [
    (lambda: acl.conv2d(X, ones(6, 4, 7, 7)), "padding = 1"),
    (lambda: acl.conv2d(X, ones(6, 4, 12, 3)), "padding = 4"),
    (lambda: acl.conv2d(X, ones(6, 4, 6, 6), padding=[0, (0, 1)]), "padding = ((0, 1), (0, 1))"),
    (lambda: acl.conv2d(X, ones(6, 4, 3, 3), ones(5)), "bias.shape = (6,)"),
    (lambda: acl.conv2d(X, ones(6, 4, 3, 3), stride=2.0), "stride = 2"),
    (lambda: acl.conv2d(X, ones(6, 4, 3, 3), stride=(2.0, 3)), "stride = (2, 3)"),
    (lambda: acl.conv_transpose2d(X, ones(4, 6, 3, 3), padding=9), "padding = 3"),
    (lambda: acl.avg_pool2d(X, 9), "padding = 2"),
    (lambda: acl.resize(X, scale_factor=0), "scale_factor = (1.0, 1.0)"),
    (lambda: acl.resize(X, scale_factor=np.nan), "scale_factor = (1.0, 1.0)"),
    (lambda: acl.resize(X, 2**40), "size = (1, 1)"),
    (lambda: acl.resize(X, -1), "size = (1, 1)"),
    (lambda: acl.sum(M, (0, 5)), "axis = (0, 1)"),
    (lambda: acl.sum(M, keepdims=1), "keepdims = True"),
    (lambda: acl.softmax(M, 2), "dim = 1"),
    (lambda: acl.softmax(M.astype("int16")), "input.dtype = float32"),
    (lambda: acl.sort(M, 2), "axis = 1"),
    (lambda: acl.cumsum(M, -3), "axis = -2"),
    (lambda: acl.matmul(M, M), "rhs.shape = (3, 2)"),
    (lambda: acl.matmul(M, M.T, epilogue="relu"), RELU),
    (lambda: acl.matmul(M, M.T, epilogue=acl.Epilogue("relux")), RELU),
    (lambda: acl.matmul(M, M.T, epilogue=acl.Epilogue("relu", "x")), RELU),
    (lambda: acl.layer_norm(M, 3, eps=-1), "eps = 1e-05"),
    (lambda: acl.group_norm(X, 3), "num_groups = 2"),
    (lambda: acl.leaky_relu(M, "x"), "negative_slope = None"),
    (lambda: acl.quantize(M, 1.0, dtype="float32"), "dtype = None"),
    (lambda: acl.pad(M, 1, mode="replicate"), "mode = 'edge'"),
    (lambda: acl.pad(M, 2**40), "pad_width = ((1, 1), (1, 1))"),
]


@pytest.mark.parametrize(("call", "advice"), ADVICE, ids=[advice for _, advice in ADVICE])
def test_advice_is_useful_and_in_the_functions_terms(call, advice):
    with pytest.raises(acl.ValidationError) as caught:
        call()
    assert str(caught.value).splitlines()[-1] == f"  try:   {advice}"
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_advice_leaves_alone_an_attribute_that_the_function_fixes():
    with pytest.raises(acl.ValidationError) as caught:
        acl.instance_norm(X, weight=ones(5))
    assert "try:   operation = " in str(caught.value.status)
    assert str(caught.value).endswith("try:   weight.shape = (4,)")


def test_wait_for_takes_a_list_of_events():
    src, dst = Tensor.from_numpy(Z), Tensor.from_numpy(Z)
    kernel = acl.CopyKernel.configure(src.info, dst.info)
    for wrong in ([None], kernel.run_op(src, dst)):
        with pytest.raises(TypeError, match="wait_for must"):
            kernel.run_op(src, dst, wait_for=wrong)


def test_python_numbers_of_any_size_compare():
    assert not acl.greater(2**70, 2**71)
    assert acl.greater(2**70 + 1, 2**70)
    assert acl.greater(1e30, 2**70)


def test_an_ambiguous_dtype_attribute_gets_both_readings():
    line = Info((4,), "F32")
    (violation,) = acl.SearchSortedKernel.validate(line, line, out_dtype="i8").violations
    assert "int64 and uint64 to NumPy, and int8" in violation.message


def test_acl_padding_may_be_none():
    assert Info.from_acl((3, 2), "F32", padding=None) == Info((2, 3), "F32")


def test_a_view_keeps_its_parents_description():
    nhwc = Info((2, 4, 1, 1), "F32", layout="nhwc")
    padded = Info((2, 3), "F32", padding=((1, 0), (2, 1)))
    assert nhwc.view(...) is nhwc
    assert padded.view(np.s_[:, 0:3]) is padded
    assert nhwc.view(np.s_[1:]) == Info((1, 4, 1, 1), "F32", layout="nhwc", offset=4)
    assert nhwc.view(np.s_[:, :2]).layout == nhwc.layout
    assert nhwc.view(np.s_[:0]).layout == nhwc.layout


@pytest.mark.slow
def test_mypy_accepts_right_calls():
    program = """
import acl_py as acl
info = acl.TensorInfo((4,), "F32")
acl.Tensor.empty(acl.SearchSortedKernel.configure(info, info, None).config.dst)
acl.ScatterKernel.from_config(acl.Config.from_dict({}))
"""
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "-c", program]
    command += ["--follow-imports=silent"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
