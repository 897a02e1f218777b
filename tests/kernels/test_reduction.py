import numpy as np
import pytest

import acl_py as acl
from acl_py import ReductionKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.kernels.common.tree import tree_sum
from acl_py.testing import assert_same_bits
from tests.kernels.row_wise import LONG_ROWS, check_variants, normal
from tests.support import rules_of

reference = ReductionKernel.reference


@pytest.mark.parametrize(
    ("shape", "axes"), [*LONG_ROWS, ((7, 127), (1,)), ((2, 0), (1,)), ((5, 3), ())]
)
def test_every_variant_adds_in_the_same_order(shape, axes):
    check_variants(ReductionKernel, normal(*shape), axes=axes)


@pytest.mark.parametrize("length", [4097, 8192, 16_386, 32_768])
def test_a_work_group_adds_up_a_long_segment(length):
    src = normal(5, length)
    kernel = ReductionKernel.configure(Info.of(src), axes=(1,)).with_variant("teams")
    launched = [each.kernel for each in kernel.explain().launches]
    assert launched == ["long_totals"] + ["merge_in_teams"] * (length > 16_384)
    check_variants(ReductionKernel, src, axes=(1,))


@pytest.mark.slow
def test_a_row_whose_segments_are_too_many_for_one_team():
    """Rows that lie side by side have segments of 128, and a team merges 4,096."""
    row = normal(128 * 4096 + 333)
    padded = Tensor.from_numpy(np.concatenate([row.repeat(2), np.zeros(32, "float32")]))
    src = padded._view(Info((len(row), 17), "float32", strides=(2, 1)))
    kernel = ReductionKernel.configure(src.info, axes=(0,)).with_variant("teams")
    assert len(kernel.explain().launches) == 3
    kernel.run_op(src, dst := Tensor.empty(kernel.config.dst))
    assert_same_bits(dst.numpy()[:2], tree_sum(row).repeat(2))


def test_the_order_is_logical_whatever_the_layout_and_the_order_of_axes():
    src = normal(2, 5, 7, 9)
    channels_last = Tensor.from_numpy(src.transpose(0, 2, 3, 1).copy()).transpose((0, 3, 1, 2))
    expected = tree_sum(src.reshape(2, -1))
    assert_same_bits(acl.sum(channels_last, (3, 1, -2)).numpy(), expected)
    assert_same_bits(acl.sum(np.pad(src.reshape(2, -1), [(0, 0), (0, 5000)]), 1), expected)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float16", "float64"])
@pytest.mark.parametrize("operation", ["sum", "product", "min", "max", "any", "all"])
def test_the_reference_means_what_numpy_does(operation, dtype):
    src = np.random.default_rng(0).choice([1, 1, 2, -1, 3, 1, 1, 0], (4, 3, 2)).astype(dtype)
    numpy = getattr(np, operation[:4])
    for axes, keepdims in ((None, False), ((2, 0), True), ((-1,), False), ((), False)):
        result = reference(src, operation=operation, axes=axes, keepdims=keepdims, promote=True)
        np.testing.assert_array_equal(result, numpy(src, axes, keepdims=keepdims), strict=True)


@pytest.mark.parametrize(
    ("operation", "src", "expected"),
    [
        ("sum", np.float32([-0.0, -0.0]), 0.0),
        ("sum", np.float32([np.inf, -np.inf]), np.nan),
        ("mean", np.float16([60000, 60000]), 60000),
        ("mean", np.float16([]), np.nan),
        ("mean", np.int8([-128, -128, -127]), -127),
        ("mean", np.int8([]), 0),
        ("product", np.float32([]), 1),
        ("min", np.float32([0.0, -0.0]), -0.0),
        ("min", np.float32([]), np.inf),
        ("min", np.float32([1, -np.nan]), np.nan),
        ("max", np.float32([-0.0, 0.0]), 0.0),
        ("max", np.float32([]), -np.inf),
        ("max", np.int8([]), -128),
        ("min", np.bool_([]), True),
    ],
)
@pytest.mark.parametrize("runs", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_special_values_and_no_elements(operation, src, expected, runs):
    result = reference(src, operation=operation)
    if runs:
        kernel = ReductionKernel.configure(Info.of(src), operation=operation)
        kernel.run_op(Tensor.from_numpy(src), dst := Tensor.empty(kernel.config.dst))
        result = dst.numpy()
    assert_same_bits(result, np.array(expected, src.dtype))


@pytest.mark.parametrize(
    ("name", "dtype", "keywords"),
    [
        ("sum", "bool", {"axis": 1}),
        ("sum", "uint8", {"axis": np.int64(-1), "dtype": "float32", "keepdims": True}),
        ("sum", "int8", {"axis": (0, 1), "dtype": bool}),
        ("prod", "int8", {"axis": 0, "dtype": "int8"}),
        ("mean", "int8", {"axis": 1}),
        ("max", "int8", {}),
        ("any", "int8", {"axis": 1}),
    ],
)
def test_functions_give_numpys_results(name, dtype, keywords):
    src = np.array([[100, 100, 0], [-3, 7, 1]]).astype(dtype)
    result = getattr(acl, name)(src, **keywords)
    np.testing.assert_array_equal(result, getattr(np, name)(src, **keywords), strict=True)


def test_the_functions_refuse_the_extreme_of_nothing():
    for axis in (None, -2):
        with pytest.raises(ValueError, match=r"no max of no elements: src has shape \(0, 3\)"):
            acl.max(np.zeros((0, 3), "int8"), axis)
    assert acl.max(np.zeros((0, 3), "int8"), 1).shape == (0,)


@pytest.mark.parametrize(
    ("dtype", "attributes", "rule"),
    [
        ("F32", {"axes": (2,)}, "reduction.axes-range"),
        ("F32", {"axes": (1, -1)}, "reduction.axes-repeated"),
        ("bool", {}, "reduction.dtype"),
    ],
)
def test_a_refusal_has_a_repair(dtype, attributes, rule):
    status = ReductionKernel.validate(Info((None, 4), dtype), **attributes)
    assert rules_of(status) == [rule]
    assert status.suggest()
