"""`include_self=False`, in both scatters."""

import numpy as np
import pytest

import acl_py as acl
from acl_py.testing import assert_same_bits, check_config
from tests.support import rules_of

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("reduction", "dtype", "updates", "expected"),
    [
        ("update", "float32", [2, 6, -0.0], [6, -0.0]),
        ("add", "float32", [2, 6, -0.0], [8, 0]),
        ("sub", "float32", [2, 6, 1], [-8, -1]),
        ("mul", "float32", [2, 6, -0.0], [12, -0.0]),
        ("min", "float32", [8, 9, INF], [8, INF]),
        ("max", "float32", [2, NAN, -INF], [NAN, -INF]),
        ("mean", "float32", [2, 7, 1], [4.5, 1]),
        ("mean", "int64", [-2, -3, 2**63 - 1], [-3, 2**63 - 1]),
        ("max", "int32", [-5, -4, -(2**31)], [-4, -(2**31)]),
        ("mul", "bool", [1, 1, 0], [1, 0]),
    ],
)
def test_only_the_updates_count_and_other_elements_stay(reduction, dtype, updates, expected):
    how = {"reduction": reduction, "include_self": False, "bounds": "skip"}
    data = np.array([NAN if dtype == "float32" else 0, 7, 3], dtype)
    indices, updates = np.array([[0], [0], [1], [9]]), np.array([*updates, 1], dtype)
    expected = np.array([*expected, 3], dtype)
    assert_same_bits(acl.ScatterKernel.reference(updates, indices, data, **how), expected)


@pytest.mark.parametrize("reduction", ["max", "mean"])
def test_blocks_and_lines_longer_than_a_strip(reduction):
    how = {"reduction": reduction, "include_self": False}
    updates, dst = acl.TensorInfo((5, 300), "float32"), acl.TensorInfo((6, 300), "float32")
    for kernel, shape in ((acl.ScatterKernel, (5, 1)), (acl.ScatterElementsKernel, (5, 300))):
        config = kernel.config_type(updates, acl.TensorInfo(shape, "int32"), dst, **how)
        check_config(config, variant="general")


def test_acl_takes_it_only_for_an_update():
    infos = [acl.TensorInfo(shape, "int32") for shape in ((6,), (6, 1), (5,))]
    for reduction, broken in (("update", []), ("max", ["acl.scatter.include-self"])):
        how = {"reduction": reduction, "include_self": False, "profile": "acl"}
        assert rules_of(acl.ScatterKernel.validate(*infos, **how)) == broken
