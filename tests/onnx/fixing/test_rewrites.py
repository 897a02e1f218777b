"""Each rewrite keeps the bits, and wins its node for ACL."""

import numpy as np
import pytest

from acl_py.onnx import Verdict, check
from tests.onnx.fixing.support import assert_alike, fixed, ops
from tests.onnx.support import model

RANDOM = np.random.default_rng(1)
WEIGHTS = {
    "w": RANDOM.standard_normal((3, 3, 2), "float32"),
    "v": RANDOM.standard_normal(3, "float32"),
    "half": np.float32(0.5),
    "last": [-1, -2],
    "apart": [0, 2],
    "pairs": [[[1, -1]], [[0, 1]]],
}
ODD = [np.nan, -np.inf, -0.0, 0.0, -0.5, 3.3]
WINDOW = "pads = [1, 0], strides = [2]"


@pytest.mark.parametrize(
    ("inputs", "body", "opset"),
    [
        ("float[2, 3, 9] x, float[9, 4] b", "MatMul(x, b)", 18),
        ("float[2, 3, 9] x, float[9] b", "MatMul(x, b)", 18),
        ("float[2, 3, 9] x", f"Conv<{WINDOW}, dilations = [3]>(x, w, v)", 18),
        ("float[2, 3, 5] x", f"ConvTranspose<{WINDOW}>(x, w, v)", 18),
        ("float[2, 3, 9] x", f"AveragePool<{WINDOW}, kernel_shape = [3]>(x)", 18),
        ("float[2, 3, 9] x", f"MaxPool<{WINDOW}, kernel_shape = [3]>(x)", 18),
        ("float[2, 3, 9] x", "GlobalAveragePool(x)", 18),
        ("float[2, 3, 9] x", "BatchNormalization(x, v, v, v, positive)", 18),
        ("float[2, 7, 9] x", "ReduceSum(x, last)", 18),
        ("float[7, 2, 9] x", "ReduceSum<keepdims = 0>(x, apart)", 18),
        ("float[7, 9] x", "ReduceSum<keepdims = 0>(x)", 11),
        ("float[3, 2, 3] x", "ReduceProd<axes = [2, 0]>(x)", 13),
        ("float[3, 2, 2, 2, 2] x", "ReduceMean<axes = [0]>(x)", 13),
        ("float[2, 3, 2, 2, 2] x", "Softmax<axis = 1>(x)", 18),
        ("float[2, 3, 2, 2, 2] x", "LogSoftmax(x)", 18),
        ("float[2, 3, 2, 2, 2, 3] x", "Softmax<axis = 4>(x)", 11),
        ("float[2, 3, 4] x", "ArgMax<axis = 1>(x)", 18),
        ("float[2, 3, 1, 4, 2, 3] x", "Transpose<perm = [4, 5, 1, 3, 2, 0]>(x)", 18),
        ("float[2, 1, 1, 1, 3] x", "Transpose<perm = [1, 0, 2, 3, 4]>(x)", 18),
        ("float[3, 3] x, bool[3] c", "Where(c, x, half)", 18),
        ("float[2, 3] x", "Gather<axis = 1>(x, last)", 18),
        ("float[2, 3, 4] x", "GatherND(x, pairs)", 18),
        ("float[6] odd", "IsNaN(odd)", 18),
        ("float[6] odd", "Cast<to = 9>(odd)", 18),
        ("float[6] odd", "Reciprocal(odd)", 18),
        ("float[6] odd", "Ceil(odd)", 18),
        ("float[9] a, float[9] b, float[9] c", "Sum(a, b, c)", 18),
        ("float[9] a, float[9] b, float[9] c", "Min(a, b, c)", 18),
    ],
)
def test_a_rewrite_wins_the_node(inputs, body, opset):
    made = model(inputs, f"y = {body}", opset=opset, positive=abs(WEIGHTS["v"]), **WEIGHTS)
    result, _ = fixed(made)
    assert check(made, profile="acl").verdict is not Verdict.ACCEPTED
    assert check(result, profile="acl").verdict is Verdict.ACCEPTED
    assert_alike(made, result, odd=ODD)


@pytest.mark.parametrize(
    ("inputs", "body", "reason"),
    [
        ("float16[3] x", "Sum(x, x, x)", "no repair that keeps the bits"),
        ("double[2, 3] x", "ReduceSum(x)", "no repair that keeps the bits"),
        ("float[n, 3] x", "ReduceSum(x)", "needs its sizes"),
    ],
)
def test_a_node_stays_if_no_rewrite_would_do(inputs, body, reason):
    result, said = fixed(model(inputs, f"y = {body}"))
    assert (ops(result), reason in said) == (body.partition("(")[0], True)
