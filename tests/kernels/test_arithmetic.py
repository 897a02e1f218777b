"""Powers, extremes, prelu and bitwise operations, against NumPy and Python's integers."""

import itertools

import numpy as np
import pytest

import acl_py as acl
from acl_py import ArithmeticKernel
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits, hostile
from acl_py.testing.bitwise import ulps_apart
from acl_py.testing.signature import MINIMAL_DEVICE
from acl_py.validate.config import validate
from tests.support import rules_of

BYTES = np.arange(-128, 128, dtype="int8")


@pytest.mark.parametrize(
    "name", ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift", "logical_xor"]
)
def test_every_pair_of_bytes(name):
    operands = BYTES[:, None], BYTES
    assert_same_bits(getattr(acl, name)(*operands), getattr(np, name)(*operands))


def test_integer_powers_wrap_and_negative_ones_are_truncated():
    def expected(x, y):
        return pow(x, y, 256) if y >= 0 else int(x**y) % 256 if x else 0

    table = np.uint8([[expected(x, y) for y in BYTES.tolist()] for x in BYTES.tolist()])
    assert_same_bits(acl.power(BYTES[:, None], BYTES), table.view("int8"))


def test_float_powers_have_the_special_values_of_c():
    sizes = np.float32([0, 1e-45, 0.5, 1, 2, 3, 2.5, 2**24, 1e30, np.inf, np.nan])
    values = np.concatenate([sizes, -sizes])
    with np.errstate(all="ignore"):
        expected = np.power(values[:, None], values, dtype="float64").astype("float32")
    result, is_nan = acl.power(values[:, None], values), np.isnan(expected)
    assert_same_bits(result[is_nan], np.full(is_nan.sum(), np.nan, "float32"))
    assert ulps_apart(result, expected)[~is_nan].max() <= 1


def test_minus_zero_is_below_zero():
    lhs, rhs = np.float32([[0, -0.0, -1e-45, 3], [-0.0, 0, -0.0, -np.inf]])
    assert_same_bits(acl.minimum(lhs, rhs), np.float32([-0.0, -0.0, -1e-45, -np.inf]))
    assert_same_bits(acl.maximum(lhs, rhs), np.float32([0, 0, -0.0, 3]))


def test_prelu_has_a_slope_for_each_channel():
    src = np.float32([[[-2, 4], [-2, -0.0]]])
    assert_same_bits(acl.prelu(src, np.float32([0.5, -3])), np.float32([[[-1, 4], [6, -0.0]]]))


@pytest.mark.parametrize(
    ("dtype", "operation", "broken"),
    [
        ("float32", "left_shift", ["arithmetic.bitwise-dtype"]),
        ("int32", "xor", ["arithmetic.logic-dtype"]),
        ("bool", "power", ["arithmetic.bool-operation"]),
    ],
)
def test_a_refusal_has_a_repair(dtype, operation, broken):
    status = acl.ArithmeticKernel.validate(*[Info((2,), dtype)] * 2, operation=operation)
    assert rules_of(status) == broken
    assert status.suggest()[0].validate()


def test_extremes_need_no_arithmetic_of_the_device():
    config = acl.ArithmeticKernel.config_type(*[Info((2,), "float64")] * 2, operation="maximum")
    assert validate(config, MINIMAL_DEVICE)
    assert not validate(config.replace(operation="prelu"), MINIMAL_DEVICE)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("operation", "dtype"), [("subtract", "float16"), ("remainder", "float32")]
)
@pytest.mark.parametrize("variant", [each.name for each in ArithmeticKernel.variants])
def test_dst_may_be_either_input(operation, dtype, variant):
    random = np.random.default_rng(0)
    whole, other = (random.normal(0, 9, (131, 131)).astype(dtype) for _ in range(2))
    whole[3] = hostile(random, (131,), dtype)  # some lines take a remainder's slow path
    for cut, places in itertools.product(
        (np.s_[:], np.s_[1:, 3:], np.s_[::-1, ::2], np.s_[:, :5]), ("dx", "xd", "dd")
    ):
        dst, expected = acl.Tensor.from_numpy(whole), whole.copy()
        tensors = {"d": dst[cut], "x": acl.Tensor.from_numpy(other).T[cut]}
        inputs = [tensors[each] for each in places]
        expected[cut] = ArithmeticKernel.reference(
            *(t.numpy() for t in inputs), operation=operation
        )
        infos = (each.info for each in (*inputs, tensors["d"]))
        kernel = ArithmeticKernel.configure(*infos, operation=operation).with_variant(variant)
        kernel.run_op(*inputs, tensors["d"])
        assert_same_bits(dst.numpy(), expected)
