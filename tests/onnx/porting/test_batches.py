"""Each verdict on batches is held against what ONNX Runtime computes."""

import numpy as np
import onnx
import pytest

from acl_py.onnx import assess
from tests.onnx.support import MODELS, counting, model, onnx_runtime

CONSTANTS = {
    "w": counting(6, 6),
    "gain": counting(6),
    "zero": [0],
    "one": [1],
    "back": [-1],
    "end": [-(2**62)],
    "flat": [-1, 3],
    "rows": [-1, 6],
    "sideways": [6, -1],
    "start": 0,
    "step": 1,
    "six": 6,
}
SIZE = "s = Shape(x) n = Gather(s, start) "
RANGE = SIZE + "r = Range(start, n, step) c = Unsqueeze(r, one) "
KEEPS = [
    "y = MatMul(x, w)",
    "y = Softmax<axis = 1>(x)",
    "y = LayerNormalization(x, gain)",
    "f = Reshape(x, flat) m = Softmax(f) y = Reshape(m, rows)",
    "t = Transpose(x) m = MatMul(w, t) y = Transpose(m)",
    "y = Concat<axis = 1>(x, x)",
    "y = Relu(x) unused = ReduceMax(x)",
    "s = Shape(x) c = ConstantOfShape(s) y = Add(x, c)",
    "m = Softmax<axis = 0>(x) s = Shape(m) y = Reshape(x, s)",
    "r = RandomNormal<shape = [6], seed = 1.0>() y = Add(x, r)",
    RANGE + "y = GatherND(x, c)",
    RANGE + "i = Mul(c, six) f = Reshape(x, back) y = Gather(f, i)",
]
BREAKS = {
    "y = Softmax<axis = 0>(x)": "Softmax",
    "m = ReduceMax(x) y = Sub(x, m)": "ReduceMax",
    "y = CumSum(x, start)": "CumSum",
    "y = LpNormalization<axis = 0>(x)": "LpNormalization",
    "t = Transpose(x) p = MatMul(x, t) y = MatMul(p, x)": "MatMul",
    "y = Slice(x, back, end, zero, back)": "Slice",
    "f = Slice(x, zero, one, zero) y = Add(x, f)": "Slice",
    "f = Gather(x, zero) y = Add(x, f)": "Gather",
    "f = Reshape(x, sideways) y = Transpose(f)": "Reshape",
    "q, k, z = DynamicQuantizeLinear(x) y = DequantizeLinear(q, k, z)": "DynamicQuantizeLinear",
    "r = RandomUniformLike<seed = 1.0>(x) y = Add(x, r)": "RandomUniformLike",
    SIZE + "f = Cast<to = 1>(n) y = Div(x, f)": "Div",
    SIZE + "y = Gather<axis = 1>(x, n)": "Gather",
    SIZE + "a = Unsqueeze(n, zero) b = Add(a, one) y = Slice(x, a, b, one)": "Slice",
    RANGE + "f = Cast<to = 1>(c) y = Add(x, f)": "Add",
    RANGE + "i = Sub(c, one) y = GatherND(x, i)": "GatherND",
}


def batch(made, **options):
    return assess(made, **options).to_dict()["model"]["batch"]


@pytest.mark.parametrize("body", [*KEEPS, *BREAKS])
def test_the_verdict_is_what_a_run_shows(body):
    wide = 30 if "axis = 1>(x, n)" in body or "a, b, one" in body else 6
    made = model(f"float[b, {wide}] x", body, **CONSTANTS)
    x = np.random.default_rng(0).normal(size=(3, wide)).astype("float32")
    whole, *alone = (onnx_runtime(made, {"x": each})[0] for each in (x, *x[:, None]))
    same = np.allclose(whole, np.concatenate(alone), atol=1e-4)
    found = batch(made)
    assert found["invariant"] is same is (body in KEEPS), found
    if not same:
        assert made.graph.node[found["node"]].op_type == BREAKS[body]


@pytest.mark.parametrize(
    ("inputs", "body", "reason"),
    [
        ("float[1, 6] x", "y = Relu(x)", "no input leaves its first size open"),
        ("float[b, k] x", "y = Relu(x)", "give the shape of 'x'"),
        ("float[b, 6] x", "y = NonZero(x)", "its sizes depend on the data"),
        ("float[b, 6] x", "y = Det(x)", "it is not checked"),
        ("float[b, 6] x, int64[b] i", "y = Gather(x, i)", "its indices choose among the rows"),
    ],
)
def test_what_cannot_be_told_says_why(inputs, body, reason):
    found = batch(model(inputs, body))
    assert found["invariant"] is None
    assert reason in found["reason"]


@pytest.mark.parametrize(
    ("name", "shapes", "breaker"),
    [
        ("bert.dynamo", {"input_ids": (2, 11)}, None),
        ("bert.int8", {"input_ids": (1, 5)}, "DynamicQuantizeLinear"),
        ("gpt2.torchscript", {"input_ids": (1, 3), "past": (4, 1, 2, 5, 8)}, None),
        ("mobilenet.qoperator", {}, None),
    ],
)
def test_networks(name, shapes, breaker):
    made = onnx.load(MODELS / "networks" / f"{name}.onnx")
    found = batch(made, shapes=shapes)
    assert found["invariant"] is (breaker is None), found
    assert breaker is None or made.graph.node[found["node"]].op_type == breaker
