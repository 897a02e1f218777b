"""Unary's dtypes, refusals and functions. common/test_elementary.py checks its polynomials."""

import attrs
import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py import TensorInfo, UnaryKernel
from acl_py.testing import assert_same_bits
from tests.support import rules_of

HALVES = np.arange(2**16, dtype="uint16").view("float16")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("abs", np.int8([-128, -1, 127])),
        ("invert", np.array([True, False])),
        ("sign", np.float64([-0.0, -5e-324, np.inf, np.nan])),
        ("ceil", np.float32([-0.5, -0.0, 1e-45, 2**23 - 0.5, 2**23 + 1, -np.inf])),
        ("rint", np.int8([-3, 127])),
        ("reciprocal", np.int32([-2, -1, 1, 2])),
    ],
)
def test_a_function_gives_numpys_values_and_dtype(name, values):
    assert_same_bits(getattr(acl, name)(values), getattr(np, name)(values))


def test_a_huge_angle_among_usual_ones():
    angles = np.linspace(-9, 9, 1000, dtype="float32")
    angles[[3, 500, 999]] = 1e30, -3e38, 2**17
    assert_same_bits(acl.sin(angles), UnaryKernel.reference(angles, operation="sin"))


@pytest.mark.parametrize("name", ["exp", "expm1", "log", "log1p", "sin", "cos", "arctan", "tanh"])
def test_nearly_every_half_is_correctly_rounded(name):
    with np.errstate(all="ignore"):
        wanted = getattr(np, name)(HALVES.astype("float64")).astype("float16")
    results = UnaryKernel.reference(HALVES, operation=name)
    steps = np.where(
        np.isnan(wanted) & np.isnan(results), 0, results.view("i2") - wanted.view("i2")
    )
    assert abs(steps).max() <= 1
    assert np.count_nonzero(steps) < 10


def test_a_refusal_has_a_repair():
    status = UnaryKernel.validate(TensorInfo((3,), "int32"), operation="exp")
    assert rules_of(status) == ["unary.float-dtype"]
    assert status.suggest()[0].validate()
    with pytest.raises(TypeError, match="invert"):
        acl.invert(np.float32([1]))


def test_only_arithmetic_needs_float64_of_the_device():
    device = acl.Device.from_queue(cl.CommandQueue(acl.Device.default().context))
    device._info = attrs.evolve(device.info, float64=False)
    for operation, broken in {"abs": [], "isnan": [], "floor": ["device.float64"]}.items():
        status = UnaryKernel.validate(TensorInfo((3,), "f8"), operation=operation, device=device)
        assert rules_of(status) == broken
