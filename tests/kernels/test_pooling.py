"""Pooling: what the fuzzer's agreement with the reference cannot show."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import acl_py as acl
from acl_py import PoolingKernel, PoolingPositionsKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits, check_config
from tests.support import rules_of

RANDOM = np.random.default_rng(0)
NAN, INF = np.nan, np.inf


def line(*values):
    return np.float32([[values]])


def test_against_numpys_windows():
    src = RANDOM.standard_normal((2, 17, 9, 40)).astype("float32")
    padded = np.pad(src.astype("f8"), [(0, 0), (0, 0), (1, 0), (2, 1)], constant_values=NAN)
    windows = sliding_window_view(padded, (3, 5), (2, 3))[:, :, ::2, :, :, ::2]
    window = {"kernel_size": 3, "stride": (2, 1), "dilation": (1, 2), "padding": [(1, 0), (2, 1)]}
    np.testing.assert_array_equal(acl.max_pool2d(src, **window), np.nanmax(windows, (4, 5)))
    means = {False: np.nanmean(windows, (4, 5)), True: np.nansum(windows, (4, 5)) / 9}
    for counted, mean in means.items():
        result = acl.avg_pool2d(src, **window, count_include_pad=counted)
        np.testing.assert_allclose(result, mean, atol=1e-6)


def test_an_average_adds_in_row_major_order():
    src = np.float32([[[[2**24, 1], [-(2**24), 3]]]])  # by columns or in pairs, the 1 survives
    assert acl.avg_pool2d(src, 2).item() == 3 / 4


def test_the_first_maximum_wins_and_nan_propagates_and_zeros_are_ordered():
    src = line(-0.0, 0.0, 0.0, 1, -NAN, NAN, -INF, -INF, -INF, -1, -0.0, -0.0)
    values, positions = acl.max_pool1d(src, 3, return_indices=True)
    assert_same_bits(values, line(0.0, NAN, -INF, -0.0))
    assert_same_bits(acl.max_pool1d(src, 3), values)
    assert positions.tolist() == [[[1, 4, 6, 10]]]


def test_a_window_of_only_padding():
    src, window = line(5), {"kernel_size": 2, "stride": 2, "padding": [(2, 1)]}
    values, positions = acl.max_pool1d(src, **window, return_indices=True)
    assert (values.tolist(), positions.tolist()) == ([[[-INF, 5]]], [[[-1, 0]]])
    assert_same_bits(acl.avg_pool1d(src, **window, count_include_pad=False), line(0, 5))
    assert acl.max_pool1d(src.astype("int8"), **window).tolist() == [[[-128, 5]]]


@pytest.mark.parametrize(
    ("size", "window", "expected"),
    [
        (4, (3, 2, 0), [2, 3.5]),  # the part past the padding is not counted
        (4, (3, 2, 1), [1, 3, 2]),
        (3, (2, 2, 1), [0.5, 2.5]),  # a third would start after src
        (2, (3, 2, 0), [1.5]),  # the only window overhangs
    ],
)
def test_the_last_window_in_ceil_mode(size, window, expected):
    assert acl.avg_pool1d(line(*range(1, size + 1)), *window, True).tolist() == [[expected]]


def test_taps_in_the_padding_take_no_time():
    huge = 2**30 - 2
    result = acl.max_pool3d(np.ones((1, 2, 2, 2), "float32"), huge, huge // 2, huge - 1)
    assert (result.shape, result.min()) == ((1, 3, 3, 3), 1)


def test_positions_as_onnx_counts_them():
    src = np.float32([[[[0, 0, 1], [0, 0, 0]], [[0, 0, 0], [1, 0, 0]]]])
    for column_major, expected in ((False, [2, 9]), (True, [4, 7])):
        how = {"kernel_size": (2, 3), "count_from": "tensor", "column_major": column_major}
        kernel = PoolingPositionsKernel.configure(Info.of(src), **how)
        tensors = Tensor.from_numpy(src), *map(Tensor.empty, [*kernel.config.operands.values()][1:])
        for window in kernel.window.split(2):
            kernel.run_op(*tensors, window=window)
        assert tensors[2].numpy().ravel().tolist() == expected


@pytest.mark.parametrize(
    ("src", "stride", "variant"),
    [
        (Info((1, 1, 8300), "F32"), 2, "rows"),  # in several segments
        (Info((2, 3, 4, 40), "F32"), 1, "rows"),
        (Info((2, 32, 5, 6), "F32", layout="nhwc"), 2, "channels"),
        (Info((2, 19, 5, 6), "F32", layout="nhwc"), 2, "channels"),
    ],
)
def test_the_usual_layouts_are_loaded_as_vectors(src, stride, variant):
    kernel = PoolingKernel.configure(src, kernel_size=3, stride=stride, pad_before=1, pad_after=1)
    assert kernel.config.dst.layout == src.layout
    check_config(kernel.config, variant=variant)


def test_without_a_batch_axis_and_into_out():
    src = Tensor.from_numpy(RANDOM.standard_normal((3, 4, 6)).astype("float32"))
    out = Tensor.empty(Info((3, 2, 3), "F32"))
    assert acl.max_pool2d(src, 2, out=out) is out
    assert_same_bits(out.numpy(), acl.max_pool2d(src.numpy()[None], 2)[0])
    with pytest.raises(ValueError, match="2-D window, input needs 4 axes"):
        acl.max_pool2d(src[0], 2)


@pytest.mark.parametrize(
    ("attributes", "rule"),
    [
        ({"kernel_size": 7}, "window-fit"),
        ({"kernel_size": (2, 40)}, "window-fit"),
        ({"kernel_size": 0}, "kernel-size-range"),
        ({"kernel_size": (2, 2, 2)}, "kernel-size-length"),
        ({"stride": 0}, "stride-range"),
        ({"stride": 2**64}, "stride-range"),
        ({"pad_before": (0, -1)}, "pad-before-range"),
        ({"pad_after": 2**31 - 1}, "padded-size"),
        ({"mode": "average"}, "dtype"),
    ],
)
def test_a_mistake_is_named_and_has_a_repair(attributes, rule):
    status = PoolingKernel.validate(Info((1, 2, 5, 6), "U8"), **{"kernel_size": 2} | attributes)
    assert rules_of(status) == [f"pooling.{rule}"]
    assert status.suggest()
