"""Activation's numbers, refusals and functions. common/test_elementary.py checks its accuracy."""

import numpy as np
import pytest

import acl_py as acl
from acl_py import ActivationKernel, Epilogue, TensorInfo
from acl_py.testing import assert_same_bits
from tests.support import rules_of

X = np.float32([-np.inf, -4, -0.0, 0, 1, 9, np.nan])
WIDE = np.int64([-(2**63), -1, 2**53, 2**53 + 1, 2**53 + 2, 2**63 - 1])


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ({"activation": "relu"}, [0, 0, 0, 0, 1, 9]),
        ({"activation": "clip", "beta": -0.0}, [-np.inf, -4, -0.0, -0.0, -0.0, -0.0]),
        ({"activation": "leaky_relu"}, [-np.inf, -0.04, -0.0, 0, 1, 9]),
        ({"activation": "elu", "alpha": 2}, [-2, 2 * np.expm1(-4), -0.0, 0, 1, 9]),
        ({"activation": "hardsigmoid", "alpha": 0.25}, [0, 0, 0.5, 0.5, 0.75, 1]),
        ({"activation": "hardswish"}, [-0.0, -0.0, -0.0, 0, 4 / 6, 9]),
    ],
)
def test_the_formulas_and_their_defaults(attributes, expected):
    assert_same_bits(ActivationKernel.reference(X, **attributes), np.float32([*expected, np.nan]))


@pytest.mark.parametrize(
    ("values", "low", "high"),
    [
        (WIDE, -5, 7),
        (WIDE, 7, -5),
        (WIDE, None, 2**53 + 1),
        (WIDE, np.int64([[0], [2**53 + 1]]), 2**62),
        (WIDE[1:3].astype("int8"), np.float32(-0.5), None),
        (X[:-1], np.nan, 1),
    ],
)
def test_clip_is_numpys(values, low, high):
    assert_same_bits(acl.clip(values, low, high), np.clip(values, low, high))


def test_bounds_beyond_the_dtype_clip_nothing():
    assert_same_bits(acl.clip(WIDE, -(2**70), 2**70), WIDE)


def test_new_numbers_compile_nothing():
    acl.clip(X, 0, 6)
    compiled = acl.Device.default().programs_compiled
    assert acl.clip(X, -1, 2)[[0, 5]].tolist() == [-1, 2]
    assert acl.Device.default().programs_compiled == compiled


@pytest.mark.parametrize("bound", [0.5, -1, 2**53 + 1, np.inf, np.nan])
def test_a_bound_that_integers_cannot_take_exactly_is_refused(bound):
    status = ActivationKernel.validate(TensorInfo((3,), "uint64"), activation="clip", alpha=bound)
    assert rules_of(status) == ["activation.integer-bounds"]


def test_an_unknown_approximation_is_refused():
    with pytest.raises(ValueError, match="'none' or 'tanh', got True"):
        acl.gelu(X, True)


@pytest.mark.slow
def test_an_epilogue_gives_the_bits_of_a_second_pass():
    lhs, rhs = np.random.default_rng(0).standard_normal((2, 20, 20)).astype("float16")
    fused = acl.matmul(lhs, rhs, epilogue=Epilogue("gelu_tanh"))
    assert_same_bits(fused, acl.gelu(acl.matmul(lhs, rhs), "tanh"))
