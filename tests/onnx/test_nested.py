"""Functions and branches."""

import numpy as np
import onnx.parser
import pytest

from acl_py.onnx import ModelError, RefusedModelError, backend, check
from tests.onnx.support import assert_same, counting, model, onnx_runtime


def with_functions(body, *functions, outputs="y"):
    made = model("float[2, n] x", body, outputs)
    made.opset_import.add(domain="own", version=1)
    header = '<domain: "own", opset_import: ["": 18, "own": 1]>'
    made.functions.extend(onnx.parser.parse_function(f"{header} {each}") for each in functions)
    return made


def choosing(yes, no, after="y = Identity(r)"):
    branches = f"then_branch = t () => (p) {{ {yes} }}, else_branch = e () => (q) {{ {no} }}"
    return model("bool c, float[2, 3] x", f"d = Add(x, x) r = If<{branches}>(c) {after}")


def test_a_function_takes_attributes_defaults_and_optional_inputs():
    made = with_functions(
        "a = own.Outer<along = 0>(x) y = own.Outer(a, x)",
        "Outer <along: int = 1> (p, q) => (r) { r = own.Twice<axis: int = @along>(p) }",
        "Twice <axis> (p, top) => (r) { c = Clip(p, , top) r = Concat<axis: int = @axis>(c, p) }",
    )
    x = counting(2, 3)
    assert_same(backend.run_model(made, [x]), [np.tile(x, (2, 2))])


def test_check_names_the_node_inside_and_types_flow_on():
    made = with_functions(
        "a = own.F(x) y = Add(a, x)",
        "F (p) => (r) { t = Tan(p) u = Transpose<perm = [5]>(t) r = Cast<to = 7>(t) }",
    )
    call, add = (report := check(made)).nodes
    assert [each.verdict for each in call.inner] == ["not checked", "refused", "accepted"]
    assert (call.verdict, add.violations[0].rule) == ("refused", "onnx.same-dtype")
    assert "refused: node 0 (own.F)\n  not checked: node 0 (Tan)" in str(report)
    assert report.to_dict()["nodes"][0]["inner"][1]["violations"][0]["rule"] == "onnx.lengths"
    with pytest.raises(RefusedModelError, match=r"lacks these operators: Tan \(1\)"):
        backend.prepare(made)


@pytest.mark.parametrize(
    ("body", "count", "cause"),
    [
        ("r = own.F{this}(p)", 1, "'F0' calls itself"),
        ("r = Add(p, nothing)", 1, "in the function 'F0', node 0 .Add. needs 'nothing'"),
        ("q = own.F{next}(p) r = own.F{next}(q)", 40, "expand to over 1,048,576 nodes"),
        ("r = own.F{next}(p)", 500, "nested over 64 deep"),
    ],
)
def test_a_function_that_cannot_be_expanded(body, count, cause):
    texts = (f"F{at} (p) => (r) {{ {body.format(this=at, next=at + 1)} }}" for at in range(count))
    with pytest.raises(ModelError, match=cause):
        check(with_functions("y = own.F0(x)", *texts))


def test_a_constant_in_a_function_is_uploaded_once_for_all_sizes():
    function = "F (p) => (r) { c = Constant<value = float[2, 1] {1, 2}>() r = Add(p, c) }"
    prepared = backend.prepare(with_functions("y = own.F(x)", function))
    for size in (3, 4, 5):
        assert_same(prepared.run([counting(2, size)]), [counting(2, size) + counting(2, 1) + 1])
    assert len(prepared._executor.runner.constants) == 1


def test_two_calls_draw_different_numbers():
    function = "Noise (p) => (r) { r = RandomUniformLike(p) }"
    made = with_functions("y = own.Noise(x) z = own.Noise(x)", function, outputs="y z")
    first, second = backend.run_model(made, [counting(2, 3)])
    assert not (first == second).any()


def test_each_run_takes_its_own_branch():
    made = choosing("p = Add(d, x)", "q = Concat<axis = 0>(x, d)", "y = Add(r, r)")
    prepared = backend.prepare(made)
    for condition in (True, True, False, False, True):
        inputs = {"c": np.array(condition), "x": counting(2, 3)}
        assert_same(prepared.run(inputs), onnx_runtime(made, inputs))


@pytest.mark.parametrize(
    ("no", "after", "verdicts"),
    [
        ("q = Neg(x)", "y = Add(r, x)", ["accepted", "accepted"]),
        ("q = Neg(x)", "y = MatMul(r, x)", ["accepted", "refused"]),
        ("q = MatMul(x, d)", "y = Neg(r)", ["refused", "accepted"]),
        ("q = Cast<to = 7>(x)", "y = Neg(x)", ["refused", "accepted"]),
        ("q = ReduceSum<keepdims = 0>(x)", "y = Neg(r)", ["deferred", "deferred"]),
    ],
)
def test_check_looks_into_both_branches(no, after, verdicts):
    assert [each.verdict for each in check(choosing("p = Abs(d)", no, after)).nodes[1:]] == verdicts


def test_a_branch_that_reads_what_nothing_defines():
    with pytest.raises(ModelError, match=r"node 1 \(If\) needs 'nothing'"):
        check(choosing("p = Abs(nothing)", "q = Abs(x)"))
