"""A newcomer's habits and slips: each works as in NumPy, or gets an error that names its cause."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py import TensorInfo as Info

Z = np.zeros(4, "float32")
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
        (lambda: acl.Device.find(0), TypeError, "name must be"),
        (lambda: acl.ScatterKernel.validate(*ROWS, reducton="add"), TypeError, "is it 'reduction'"),
        (lambda: acl.ScatterKernel.configure(*ROWS[:2]), TypeError, "'dst': scatter takes"),
        (lambda: acl.ScatterKernel.validate(*ROWS, device="no such"), acl.DeviceError, "no such"),
    ],
)
def test_an_error_names_its_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()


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
    done = subprocess.run(command, cwd=Path(__file__).parent.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
