"""Resize: what the fuzzer's agreement with the reference cannot show."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import ResizeKernel
from acl_py import TensorInfo as Info
from acl_py.kernels.resize.config import ResizeConfig
from acl_py.testing import assert_same_bits, check_config
from tests.support import rules_of

RANDOM = np.random.default_rng(0)


def test_linear_is_numpys_interpolation_along_each_axis():
    src = expected = RANDOM.standard_normal((5, 7, 9)).astype("float32")
    for axis, new in enumerate(size := (8, 3, 20)):
        old = src.shape[axis]
        at = (np.arange(new) + 0.5) * old / new - 0.5
        expected = np.apply_along_axis(
            lambda row, at=at: np.interp(at, range(len(row)), row), axis, expected
        )
    np.testing.assert_allclose(acl.resize(src, size, mode="linear"), expected, atol=1e-6)


def test_cubic_with_a_half_reproduces_a_parabola():
    at = (np.arange(25) + 0.5) * 0.4 - 0.5
    result = acl.resize(np.float32(range(10)) ** 2, (25,), mode="cubic", cubic_coeff_a=-0.5)
    np.testing.assert_allclose(result[4:-4], at[4:-4] ** 2, rtol=1e-6)


def test_antialiasing_removes_what_the_smaller_axis_cannot_hold():
    stripes = np.float32([1, 0, 0, 1] * 6)
    assert not acl.resize(stripes, (6,), mode="linear").any()
    assert acl.resize(stripes, (6,), mode="linear", antialias=True)[1:-1].tolist() == [0.5] * 4


@pytest.mark.parametrize(
    ("nearest_mode", "pick"),
    [
        ("floor", lambda sixths: sixths // 6),
        ("ceil", lambda sixths: (sixths + 5) // 6),
        ("round_prefer_floor", lambda sixths: (sixths + 2) // 6),
        ("round_prefer_ceil", lambda sixths: (sixths + 3) // 6),
    ],
)
def test_nearest_is_exact_at_ties(nearest_mode, pick):
    """No float holds a step of 7/6, and every third place is on a tie."""
    how = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": nearest_mode}
    result = acl.resize(np.arange(7 * 2**18, dtype="int32"), (6 * 2**18,), **how)
    np.testing.assert_array_equal(result, pick(7 * np.arange(6 * 2**18)))


def test_a_scale_of_a_tenth_is_exact():
    assert acl.resize(np.arange(30, dtype="int32"), scale_factor=(0.1,)).tolist() == [0, 10, 20]


def test_nearest_keeps_every_bit_and_linear_writes_one_nan():
    src = np.uint32([0xFF800001, 0x80000000]).view("float32")
    assert_same_bits(acl.resize(src, (4,)), src.repeat(2))
    assert_same_bits(acl.resize(src, (2,), mode="linear"), np.float32([np.nan, -0.0]))


def test_a_reversed_crop_that_leaves_src():
    how = {"coordinate_transformation_mode": "tf_crop_and_resize", "extrapolation_value": 9}
    result = acl.resize(np.float32([0, 2, 4]), (7,), mode="linear", roi=(1.25, -0.25), **how)
    assert result.tolist() == [9, 4, 3, 2, 1, 0, 9]


@pytest.mark.parametrize(
    ("src", "sizes", "variant"),
    [
        (Info((1, 2, 40, 600), "F32"), (70, 1100), "rows"),  # several tiles each way
        (Info((1, 1100, 2, 3), "F32", layout="nhwc"), (3, 5), "rows"),
        (Info((2, 16, 4, 5), "F32", layout="nhwc"), (8, 10), "vectors"),
        (Info((2, 3, 20, 21), "F32"), (45, 40), "bands"),
        (Info((1, 2, 50, 21), "F16"), (60, 22), "bands"),  # no whole quads
    ],
)
def test_the_usual_layouts(src, sizes, variant):
    config = ResizeConfig(src, mode="linear", sizes=sizes)
    assert config.resolved().dst.layout == src.layout
    check_config(config, variant=variant)


def test_bands_copies_where_no_axis_is_resized():
    check_config(ResizeConfig(Info((1, 2, 16), "U64"), sizes=(), axes=()), variant="bands")


def test_scratch_is_linear_in_the_operands():
    src = Info((1, 4000, 2), "F32")
    kernel = ResizeKernel.configure(src, mode="cubic", sizes=(2, 4000), antialias=True)
    assert kernel.explain().scratch_bytes < 10 * src.nbytes


def test_dynamic_sizes_flow_through():
    src = Info((None, 3, None, 10), "F32")
    assert ResizeConfig(src, scales=(2, 0.55)).resolved().dst.shape == (None, 3, None, 5)
    assert ResizeConfig(src, sizes=(4, 6)).resolved().dst.shape == (None, 3, 4, 6)


@pytest.mark.parametrize(
    ("attributes", "rule"),
    [
        *(({"scales": (2, each)}, "scales-range") for each in (0, -1, np.nan, np.inf, 1e30)),
        ({"scales": (2**28,)}, "axis-size"),
        ({"sizes": (-1, 4)}, "axis-size"),
        ({}, "target"),
        ({"sizes": (2, 2), "scales": (2, 2)}, "target"),
        ({"sizes": (2, 2), "axes": (1,)}, "axes-length"),
        ({"sizes": (2, 2), "axes": (2, -1)}, "axes-range"),
        ({"sizes": (2,), "axes": (0,)}, "empty-axis"),
        ({"sizes": (2,), "roi": (0, 1)}, "roi-mode"),
        ({"sizes": (2,), "mode": "linear"}, "dtype"),
        ({"sizes": (2,), "extrapolation_value": 256}, "extrapolation-range"),
    ],
)
def test_a_mistake_is_named_and_has_a_repair(attributes, rule):
    status = ResizeKernel.validate(Info((0, 5, 6), "U8"), **attributes)
    assert rules_of(status) == [f"resize.{rule}"]
    assert status.suggest()


def test_the_functions_own_mistakes():
    with pytest.raises(ValueError, match="give a tuple"):
        acl.resize(np.zeros((4, 4)), 8)
    with pytest.raises(ValueError, match="contradicts"):
        acl.resize([1.0], (2,), None, "linear", True, coordinate_transformation_mode="asymmetric")
