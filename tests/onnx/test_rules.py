"""The rules of ONNX's operators."""

import json
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from acl_py.onnx import check, rules
from acl_py.onnx.operators import OPERATORS
from tests.onnx.support import declaring, model

ROOT = Path(__file__).parents[2]
X, IMAGE = "float[2, 3] x", "float[2, 4, 10, 6] x"
BRANCHES = "then_branch = t () => (p) { p = Abs(x) }, else_branch = e () => (q) { q = Not(c) }"

BROKEN = [
    ("onnx.input-count", model(X, "y = Add(x)")),
    ("onnx.input-count", model(X, "y = Where(x, , x)")),
    ("onnx.input-count", model(X, "y = Constant<value_int = 1>(x)")),
    ("onnx.output-count", model(X, "y = TopK(x, k)", k=[1])),
    ("onnx.attributes", model(X, "y = Concat(x, x)")),
    ("onnx.attributes", model(X, "y = Flatten<axis = 1.0>(x)")),
    ("onnx.attributes", model(X, "y = Shape<start = 1>(x)", opset=13)),
    ("onnx.attribute-value", model(X, "y = Mod(x, x)")),
    (
        "onnx.attribute-value",
        model(X, 'y = ScatterElements<reduction = "max">(x, i, x)', opset=16, i=[[0] * 3] * 2),
    ),
    ("onnx.dtype", model("bfloat16[2] x", "y = Identity(x)")),
    ("onnx.dtype", model("seq(float[2]) x", "y = Identity(x)")),
    ("onnx.dtype", model(X, "y = Cast<to = 8>(x)")),
    ("onnx.dtype", model("", 'y = Constant<value_strings = ["a"]>()')),
    ("onnx.input-dtype", model("int8[2] x", "y = Add(x, x)", opset=13)),
    ("onnx.input-dtype", model(X, "y = GatherElements(x, x)")),
    ("onnx.same-dtype", model(f"{X}, double[2, 3] z", "y = Concat<axis = 0>(x, z)")),
    ("onnx.declared-dtype", declaring(model(X, "y = Less(x, x)"), "output", "y", "float32")),
    (
        "onnx.declared-dtype",
        declaring(model(X, "s = Shape(x) y = Add(s, s)"), "value_info", "s", "int32"),
    ),
    ("onnx.rank", model(f"float{[1] * 9} x", "y = Identity(x)")),
    ("onnx.size", model(f"float{[2**40] * 2} x", "y = Identity(x)")),
    ("onnx.size", model(X, "y = Tile(x, r)", r=[2**62, 2**62])),
    ("onnx.size", model("", "y = Range(a, b, c)", a=0.0, b=1e300, c=1.0)),
    ("onnx.size", model("", "y = Range(a, b, c)", a=0.0, b=1e300, c=1e-300)),
    ("onnx.list", model(X, "y = Reshape(x, s)", s=[[6]])),
    ("onnx.list", model("float[1, 3] x", "y = Squeeze(x, a)", a=0)),
    ("onnx.list", model(X, "s = Expand(one, n) y = Reshape(x, s)", one=1, n=[10**15])),
    ("onnx.scalar", model(X, "y, i = TopK(x, k)", k=[1, 1])),
    ("onnx.sizes", model("", "y = ConstantOfShape(s)", s=[-1])),
    ("onnx.axis", model(X, "y = Concat<axis = 2>(x, x)")),
    ("onnx.axes", model(X, "y = Transpose<perm = [0, 0]>(x)")),
    ("onnx.lengths", model(X, "y = Tile(x, r)", r=[2])),
    ("onnx.index-range", model(X, "y = Gather(x, i)", i=[2])),
    ("onnx.index-range", model(X, "y = GatherND(x, i)", i=[[1, -4]])),
    ("onnx.concat.shapes", model(f"{X}, float[2, 4] z", "y = Concat<axis = 0>(x, z)")),
    ("onnx.constant.value", model("", "y = Constant()")),
    ("onnx.expand.shape", model(X, "y = Expand(x, s)", s=[4])),
    ("onnx.flatten.axis", model(X, "y = Flatten<axis = 3>(x)")),
    ("onnx.gather_elements.indices-shape", model(X, "y = GatherElements(x, i)", i=[[0] * 4])),
    ("onnx.range.bounds", model("", "y = Range(a, a, a)", a=0)),
    ("onnx.reshape.target", model(X, "y = Reshape(x, s)", s=[-1, -1])),
    ("onnx.reshape.size", model(X, "y = Reshape(x, s)", s=[4, -1])),
    ("onnx.reshape.size", model("float[n, 3] x", "y = Reshape(x, s)", s=[0, 4])),
    ("onnx.slice.steps", model(X, "y = Slice(x, z, z, z, z)", z=[0])),
    ("onnx.squeeze.sizes", model(X, "y = Squeeze(x, a)", a=[0])),
    ("onnx.top_k.k", model(X, "y, i = TopK(x, k)", k=[-1])),
    ("onnx.conv.kernel-shape", model(IMAGE, "y = Conv<kernel_shape = [2, 2]>(x, x)")),
    ("onnx.lengths", model(IMAGE, "y = Conv<pads = [1, 1]>(x, x)")),
    (
        "convolution.stride-range",
        model(IMAGE, 'y = Conv<auto_pad = "SAME_UPPER", strides = [0, 1]>(x, x)'),
    ),
    ("pooling.window-fit", model(IMAGE, "y = MaxPool<kernel_shape = [11, 1]>(x)")),
    ("onnx.rank-range", model(IMAGE, "y = Gemm(x, x)")),
    ("onnx.broadcast", model(IMAGE, "y = PRelu(s, x)", s=np.float32(1))),
    ("onnx.divides", model(IMAGE, "y = DepthToSpace<blocksize = 3>(x)")),
    ("onnx.divides", model(IMAGE, "y = SpaceToDepth<blocksize = 0>(x)")),
    ("onnx.split.sizes", model(IMAGE, "y, z = Split(x, s)", s=[1, 2])),
    ("onnx.resize.target", model(IMAGE, "y = Resize(x)")),
    ("onnx.vector", model(IMAGE, "y = Pad(x, p)", p=[0, 0, 0, 0, 0, 0, 0, 0, 0])),
    ("onnx.one_hot.values", model(IMAGE, "y = OneHot(x, n, v)", n=3, v=[1, 2, 3])),
    ("onnx.einsum.equation", model(IMAGE, 'y = Einsum<equation = "ij->i">(x)')),
    ("onnx.einsum.equation", model(IMAGE, 'y = Einsum<equation = "ijkl->z">(x)')),
    ("onnx.einsum.sizes", model(IMAGE, 'y = Einsum<equation = "iikl->i">(x)')),
    ("onnx.inference", model(IMAGE, "y = Dropout(x, , t)", t=True)),
    ("onnx.function", model(X, "y = RotaryEmbedding(x, x, x)", opset=23)),
    ("onnx.if.dtypes", model(f"bool c, {X}", f"y = If<{BRANCHES}>(c)")),
    ("top_k.k-range", model(X, "y, i = TopK(x, k)", k=[4])),
    ("scatter.updates-shape", model(X, "y = ScatterND(x, i, x)", i=[[0]])),
]


@pytest.mark.parametrize(("rule", "made"), BROKEN, ids=[rule for rule, _ in BROKEN])
def test_each_rule_can_be_the_only_violation(rule, made):
    report = check(made)
    assert [each.rule for node in report.nodes for each in node.violations] == [rule]
    assert f"error[{rule}]" in str(report)
    assert json.loads(json.dumps(report.to_dict()))["verdict"] == "refused"


def test_every_rule_and_operator_is_tested_and_documented():
    ids, page = {rule.id for rule in rules.RULES}, (ROOT / "docs/onnx.md").read_text()
    assert ids - {rule for rule, _ in BROKEN} == {"onnx.known-rank", "onnx.negative-indices"}
    assert set(re.findall(r"`(onnx\.[^`]+)`", page.partition("## Rules")[2])) == ids
    assert set(OPERATORS) <= set(re.findall(r"\w+", page))


SHAPES = st.lists(st.sampled_from((0, 1, 1, 2, 2, 3, None)), max_size=5)
INTEGERS = st.sampled_from((-(2**63), -2, -1, 0, 0, 1, 1, 1, 2, 3, 2**63 - 1))
FLOATS = st.sampled_from((0.0, -1.0, 0.5, 1.0, 2.0, np.inf, np.nan))
WORDS = ("SAME_UPPER", "VALID", "linear", "reflect", "LEFT", "ij,jk", "...i->i", "CRD", "")
ATTRIBUTES = {
    "INT": INTEGERS,
    "INTS": st.lists(INTEGERS, min_size=1, max_size=4),
    "FLOAT": FLOATS,
    "FLOATS": st.lists(FLOATS, min_size=1, max_size=4),
    "STRING": st.sampled_from(WORDS),
}


@pytest.mark.slow
@pytest.mark.parametrize("op", sorted(filter(onnx.defs.has, OPERATORS)))
@given(data=st.data())
def test_any_node_gets_a_verdict(op, data):
    draw, inputs, constants = data.draw, [], {}
    opset = draw(st.sampled_from([n for n in (22, 28, 7, 10, 11, 18, 29) if onnx.defs.has(op, n)]))
    schema, shape = onnx.defs.get_schema(op, opset), draw(SHAPES)
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    dtypes = {"float": "float32"} | {name: name for name in ("int64", "uint8", "bool", "int32")}
    count = draw(st.integers(schema.min_input, max(schema.min_input, len(schema.inputs))))
    for formal in schema.inputs[:count]:
        options = allowed.get(formal.type_str, [formal.type_str])
        dtype = next(each for name, each in dtypes.items() if f"tensor({name})" in options)
        own = draw(st.one_of(st.just(shape), SHAPES, st.sampled_from(([], [len(shape)]))))
        if None in own:
            code = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
            inputs.append(onnx.helper.make_tensor_value_info(formal.name, code, own))
        else:
            fill = draw(FLOATS if dtype == "float32" else st.integers(-1, 2))
            constants[formal.name] = np.full(own, fill).astype(dtype)
    attributes = {
        name: draw(ATTRIBUTES[each.type.name])
        for name, each in schema.attributes.items()
        if each.type.name in ATTRIBUTES and (each.required or draw(st.integers(0, 3)) == 3)
    }
    outputs = [f"y{at}" for at in range(len(schema.outputs))][: draw(st.integers(1, 4))]
    made = model("", "", " ".join(outputs), opset)
    made.graph.initializer.extend(map(onnx.numpy_helper.from_array, constants.values(), constants))
    names = [each.name for each in schema.inputs[:count]]
    made.graph.node.append(onnx.helper.make_node(op, names, outputs, **attributes))
    made.graph.input.extend(inputs)
    (node,) = (report := check(made)).nodes
    assert node.verdict in ("accepted", "deferred", "refused"), str(report)
