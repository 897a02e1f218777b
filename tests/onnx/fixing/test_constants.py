"""Shapes, folding and inlining."""

import numpy as np
import onnx
import onnx.parser
import pytest

from acl_py.onnx import Session
from acl_py.onnx.fixing import repair
from tests.onnx.fixing.support import assert_alike, begun, fixed, ops
from tests.onnx.support import counting, declaring, digest, model

HEADER = '<ir_version: 10, opset_import: ["": 18, "mine": 1]>'
FUNCTION = '<domain: "mine", opset_import: ["": 18, "mine": 1]>'


def test_shape_arithmetic_is_folded_and_a_named_size_is_fixed_everywhere():
    body = """s = Shape<end = 1>(x) t = Concat<axis = 0>(s, rest) r = Reshape(x, t) idle = Exp(x)
        same = Cast<to = 1>(r) y = Add(same, b)"""
    made = model("float[n, 2, 3] x, float[n, 6] b", body, rest=[-1], unused=counting(9))
    result, _ = fixed(made, {"x": (4, 2, 3)})
    assert (ops(result), [each.name for each in result.graph.initializer]) == ("Reshape Add", ["t"])
    declared = [*result.graph.input[1:], *result.graph.output]
    assert {onnx.printer.to_text(result.graph).count(f"[4,6] {v.name}") for v in declared} == {1}
    assert_alike(made, result)


def test_a_size_that_is_not_given_stays_dynamic():
    body = "s = Shape(x) c = Gather(s, one) n = Gather(s, zero) y = Add(c, n)"
    result, _ = fixed(model("float[n, 3] x", body, one=1, zero=0))
    assert ops(result) == "Shape Gather Add"


def test_outputs_that_are_constants_or_inputs_keep_their_names():
    made = model("float[3] x", "a = Neg(w) b = Cast<to = 1>(x)", "a b w", w=counting(3))
    result, _ = fixed(made)
    assert ops(result) == "Identity"
    assert_alike(made, result)


def test_quantised_weights_and_random_numbers_are_not_folded():
    body = """q = QuantizeLinear(w, s) d = DequantizeLinear(q, s) y = Neg(d) n = Shape(y)
        r = RandomUniform<shape = [3]>() z = Neg(r)"""
    made = model("", body, "y z n", w=counting(3), s=np.float32(0.5))
    result, _ = fixed(made)
    assert ops(result) == "DequantizeLinear Neg RandomUniform Neg"
    assert len({digest(Session(m.SerializeToString()).run(None, {})) for m in (made, result)}) == 1


def test_a_vast_constant_is_not_stored_but_a_part_of_it_is():
    body = "y = Expand(w, vast) part = Slice(y, from, to)"
    made = model("", body, "y part", w=np.float32(2), vast=[2**40], to=[3], **{"from": [0]})
    result, _ = fixed(made)
    assert "part" in {each.name for each in result.graph.initializer}
    assert result.ByteSize() < 1000


def test_many_views_of_one_weight_stop_at_the_budget(monkeypatch):
    monkeypatch.setattr("acl_py.onnx.fixing.revision.BUDGET", 0)
    body = " ".join(f"{name} = Transpose(w)" for name in "abcde")
    result, _ = fixed(model("", body, "a b c d e", w=counting(3, 4)))
    assert ops(result) == "Transpose"


def test_what_is_too_large_for_the_host_is_folded_on_the_device():
    result, _ = fixed(model("", "a = Neg(w) y = Transpose(a)", w=(w := counting(40, 50))))
    (stored,) = result.graph.initializer
    assert (ops(result), onnx.numpy_helper.to_array(stored).tobytes()) == ("", (-w.T).tobytes())


@pytest.mark.parametrize(("shapes", "inputs"), [({}, ["x"]), ({"w": (3,)}, ["x", "w"])])
def test_an_input_with_a_default_becomes_a_constant_unless_it_is_named(shapes, inputs):
    made = model("float[3] x", "y = Add(x, w)", w=counting(3))
    result, said = fixed(declaring(made, "input", "w", "float32", [3]), shapes)
    assert [each.name for each in result.graph.input] == inputs
    assert ("with a default" in said) == (not shapes)


def test_functions_are_inlined_with_their_attributes_and_without_a_clash_of_names():
    made = onnx.parser.parse_model(f"""{HEADER}
        g (float[3] x) => (float[3] y, float[3] z) {{
            [first] t = mine.leak<slope = 0.5>(x) y, z = mine.twice(t) }}
        {FUNCTION} leak <slope: float = 0.25> (x) => (y) {{
            [first] t = Neg(x) y = LeakyRelu<alpha: float = @slope>(t) }}
        {FUNCTION} twice (y) => (x, y) {{ t = mine.leak(y) x = mine.leak(t) }}""")
    result, _ = fixed(made)
    assert ops(result) == "Neg LeakyRelu " * 3 + "Identity"
    assert (len(result.functions), len(result.opset_import)) == (0, 1)
    assert_alike(made, result)


@pytest.mark.parametrize(("opset", "body"), [(18, "RandomUniformLike(x)"), (11, "Softmax(x)")])
def test_a_function_stays_if_it_would_mean_something_else_outside(opset, body):
    made = onnx.parser.parse_model(f"""{HEADER} g (float[2, 2, 2] x) => (float[2, 2, 2] y) {{
        y = mine.f(x) }} {FUNCTION.replace("18", str(opset))} f (x) => (y) {{ y = {body} }}""")
    repair(revision := begun(made))
    assert (ops(revision.model), len(revision.model.functions)) == ("f", 1)


BRANCHES = """same = Identity(x) y = If(c) <
    then_branch = a () => (float[n] r) <float[1] w = {3}> { s = Shape(same) f = Cast<to = 1>(s)
        k = Mul(f, w) r = Add(same, k) },
    else_branch = b () => (float[n] r) { r = Neg(same) }>"""


@pytest.mark.parametrize(("size", "left"), [(2, "Neg"), (5, "Add")])
def test_an_if_that_a_shape_decides_becomes_its_branch(size, left):
    made = model("float[n] x", f"n = Size(x) c = Greater(n, two) {BRANCHES}", two=2)
    result, _ = fixed(made, {"x": (size,)})
    assert ops(result) == left
    assert_alike(made, result)


def test_the_branches_of_another_if_are_repaired_in_place():
    made = model("float[n] x, bool c", BRANCHES)
    result, _ = fixed(made, {"x": (4,)})
    assert [ops(each.g) for node in result.graph.node for each in node.attribute] == ["Add", "Neg"]
    for condition in (False, True):
        assert_alike(made, result, c=condition)
