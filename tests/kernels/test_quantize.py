"""Quantize and Dequantize, against hand-worked values and ONNX's reference evaluator."""

import itertools

import numpy as np
import pytest

import acl_py as acl
from acl_py import QuantizeKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.testing import assert_same_bits
from tests.support import rules_of

RANDOM = np.random.default_rng(0)


def onnx_result(op, *arrays, **attributes):
    from onnx.helper import make_node
    from onnx.reference import ReferenceEvaluator

    node = make_node(op, ["x", "scale", "zero_point"], ["y"], **attributes)
    return ReferenceEvaluator(node).run(None, dict(zip(node.input, arrays, strict=True)))[0]


@pytest.mark.parametrize(
    ("parts", "how"),
    [
        ((), {}),
        ((3,), {"axis": 0}),
        ((10,), {}),
        ((3, 3, 4), {"axis": 1, "block_size": 4}),
        ((3, 10, 2), {"axis": 2, "block_size": 2}),
    ],
)
def test_each_granularity_is_onnxs(parts, how):
    src = RANDOM.normal(0, 9, (3, 10, 4)).astype("float32")
    scale = RANDOM.uniform(0.05, 0.5, parts).astype("float32")
    given = scale, RANDOM.integers(-9, 9, parts).astype("int8")
    whole = acl.quantize(src, *given, **how)
    assert_same_bits(whole, onnx_result("QuantizeLinear", src, *given, **how))
    expected = onnx_result("DequantizeLinear", whole, *given, **how)
    assert_same_bits(acl.dequantize(whole, *given, **how), expected)


def test_ties_go_to_even_before_the_zero_point_is_added():
    src = np.float32([1, 3, 5, -1, -3, 504, 506, 1e30, np.inf, -6, -8, -np.inf, np.nan])
    expected = [3, 5, 5, 3, 1, 255, 255, 255, 255, 0, 0, 0, 3]
    assert_same_bits(acl.quantize(src, 2, 3), np.uint8(expected))


def test_it_divides_and_does_not_multiply_by_a_reciprocal():
    scale = np.float32(0.7)
    src = (np.arange(250, dtype="float32") + 0.5) * scale
    assert (np.rint(src * (1 / scale)) != np.rint(src / scale)).any()
    assert_same_bits(acl.quantize(src, 0.7, 0), np.rint(src / scale).astype("uint8"))


def test_float64_is_rounded_once():
    assert acl.quantize([0.5 + 2**-40, 1.5 - 2**-40], 1, dtype="int16").tolist() == [1, 1]


def test_a_difference_of_int32_does_not_wrap():
    result = acl.dequantize(np.int32([2**31 - 1, -(2**31)]), 0.5, -(2**31))
    assert_same_bits(result, np.float32([2**31, 0]))


def test_any_scale_on_a_device_has_a_defined_result():
    scales = Tensor.from_numpy(np.float32([0, 0, -0.0, np.nan, np.inf]))
    whole = acl.quantize(np.float32([1, 0, 1, 1, 1]), scales, np.int8(7), axis=0)
    assert whole.numpy().tolist() == [127, 7, -128, 7, 7]
    result = acl.dequantize(whole, scales, 7, axis=0).numpy()
    assert_same_bits(result, np.float32([0, 0, 0, np.nan, np.nan]))


@pytest.mark.parametrize("bad", [0, np.nan, -np.inf, 1e-60, 1e60, np.float32(0)])
def test_a_bad_scale_on_the_host_is_refused(bad):
    image, matrix = np.ones((2, 2, 1), "uint8"), np.ones((2, 2), "uint8")
    calls = {
        "quantize": lambda scale: acl.quantize(np.float32(matrix), scale),
        "dequantize": lambda scale: acl.dequantize(matrix, scale),
        "quantized_matmul": lambda scale: acl.quantized_matmul(matrix, matrix, scale=scale),
        "quantized_convolution": lambda scale: acl.quantized_conv(image, image, scale=scale),
    }
    for (op, call), scale in itertools.product(calls.items(), (bad, [1, bad])):
        with pytest.raises(acl.ValidationError) as refusal:
            call(scale)
        assert rules_of(refusal) == [f"{op}.scale-value"]
        np.testing.assert_equal(refusal.value.status.violations[0].values["scale"], bad)


@pytest.mark.parametrize("scale", [1e-7, 1e-9, 0.1])
def test_float16_data_does_not_round_the_scales(scale):
    whole = np.arange(-32000, 32000, 100, dtype="int16").reshape(-1, 2)
    real = acl.dequantize(whole, scale, dtype="float16")
    assert_same_bits(real, np.float16(whole * np.float32(scale)))
    for scales in ([scale] * 2, np.float32([scale] * 2)):
        assert_same_bits(acl.dequantize(whole, scales, out=np.empty_like(real)), real)
        assert_same_bits(
            acl.quantize(real, scales, np.int16(0)), acl.quantize(real, scale, dtype="int16")
        )


@pytest.mark.parametrize("zero_point", [256, 0.5])
def test_a_zero_point_is_not_cut_to_fit(zero_point):
    with pytest.raises(ValueError, match="uint8"):
        acl.quantize(np.float32([1]), 1, zero_point)


@pytest.mark.parametrize(
    ("rule", "scales", "how"),
    [
        ("one-scale", None, {}),
        ("scale-value", None, {"scale": 0.0}),
        ("scales-shape", (4,), {}),
        ("scales-shape", (4, 1), {"block_size": 4}),
        ("axis-range", (6,), {"axis": 2}),
        ("block-range", (6,), {"block_size": -1}),
        ("integer-dtype", (), {"out_dtype": "int32"}),
    ],
)
def test_a_refusal_has_a_repair(rule, scales, how):
    scales = None if scales is None else Info(scales, "F32")
    status = QuantizeKernel.validate(Info((4, 6), "F32"), scales, **how)
    assert rules_of(status) == [f"quantize.{rule}"]
    assert status.suggest()[0].validate()
