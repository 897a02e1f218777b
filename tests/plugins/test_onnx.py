"""Operators of custom domains, and plug-ins' profiles, in models."""

import attrs
import numpy as np
import onnx.parser
import pytest

import acl_py as acl
from acl_py.kernels import entry_points
from acl_py.onnx import Session, Verdict, assess, check
from acl_py.plugins import ONNX_OPERATORS, add_onnx_operator, add_profile
from acl_py.validate import Every, Operand, Rule
from acl_py.validate.profiles import PROFILES, row_major
from tests.onnx.support import assert_same, counting, model
from tests.support import rules_of

TOP = acl.TopKValuesKernel
PLAIN = Rule("mine.layout", Every(lambda each: row_major(each) & ~each.padded), basis="limit")


@attrs.frozen
class PickyConfig(TOP.config_type):
    rules = (*TOP.config_type.rules, PLAIN)


class Picky(TOP):
    validate, configure = entry_points(PickyConfig)

    @staticmethod
    def uncut_axes(config):
        assert config.validate()  # of each call that is planned
        return TOP.uncut_axes(config)


@pytest.fixture(autouse=True)
def _added():
    add_onnx_operator("Best", Picky, domain="my", opsets=[1, 2])
    few = Rule("board.few", Operand("src").shape[-1] <= 8, basis="read")
    add_profile("board", "A board", {Picky: [few], acl.ActivationKernel: [few]})
    yield
    del ONNX_OPERATORS["my.Best"], PROFILES["board"]


def custom(body, inputs="float[n, 3] x", outputs="y", version=1, **constants):
    made = model(inputs, body, outputs, **constants)
    made.opset_import.add(domain="my", version=version)
    return made


def test_a_node_runs_on_views_that_its_kernel_refuses_and_on_constants():
    body = """t = Transpose(x)
        y, at = my.Best<k = 1, largest = 0>(t)
        z = my.Best<k = 1>(w)"""
    made = custom(body, "float[3, n] x", "y at z", w=counting(2, 3))
    session = Session(made.SerializeToString())
    assert session.report.nodes[2].becomes == ("top_k_values",)
    expected = [np.float32([[-4], [-5]]), np.int64([[2], [2]]), np.float32([[2], [5]])]
    assert_same(session.run(None, {"x": -counting(3, 2)}), expected)


def test_a_result_is_not_moved_to_where_its_kernel_cannot_write():
    made = custom("b = my.Best<k = 2>(x) y = Concat<axis = 1>(b, x)")
    outputs = Session(made.SerializeToString()).run(None, {"x": counting(2, 3)})
    assert_same(outputs, [np.float32([[2, 1, 0, 1, 2], [5, 4, 3, 4, 5]])])


@pytest.mark.parametrize(
    ("node", "rule"),
    [
        ("y = my.Best<k = 1>(x, x)", "onnx.input-count"),
        ("y = my.Best<k = 1>()", "onnx.input-count"),
        ("y, b, c = my.Best<k = 1>(x)", "onnx.output-count"),
        ("y = my.Best(x)", "onnx.attributes"),
        ("y = my.Best<k = 1, profile = 1>(x)", "onnx.attributes"),
        ("y = my.Best<k = float[1] {1}>(x)", "onnx.attributes"),
        ("y = my.Best<k = [1]>(x)", "top_k_values.k"),
        ("y = my.Best<k = 1, largest = 2>(x)", "top_k_values.largest"),
        ("y = my.Best<k = 4>(x)", "top_k.k-range"),
    ],
)
def test_a_faulty_node_is_refused(node, rule):
    assert rules_of(check(custom(node)).nodes[0]) == [rule]


@pytest.mark.parametrize(
    ("kernel", "call", "expected"),
    [
        (
            acl.ReductionKernel,
            '<operation = "max", axes = [1]>(x)',
            {"operation": "max", "axes": (1,)},
        ),
        (acl.SearchSortedKernel, "<out_dtype = 6>(x, x)", {"out_dtype": "int32"}),
    ],
)
def test_attributes_are_read_as_onnx_spells_them(kernel, call, expected):
    add_onnx_operator("Best", kernel, domain="my")
    (config,) = check(custom(f"y = my.Best{call}")).nodes[0]._configs
    assert expected.items() <= config.attributes.items()


def test_another_version_of_the_domain_is_not_checked():
    assert check(custom("y = my.Best<k = 1>(x)", version=2))
    (node,) = check(custom("y = my.Best<k = 1>(x)", version=3)).nodes
    assert node.verdict is Verdict.NOT_CHECKED
    assert "versions 1, 2" in node.note


@pytest.mark.parametrize(("version", "becomes"), [(1, "top_k_values"), (3, "view")])
def test_the_kernel_replaces_a_function_of_its_name(version, becomes):
    made = custom("y = my.Best<k = 1>(x)", version=version)
    function = '<domain: "my", opset_import: ["": 18]> Best<k>(x) => (y) { y = Identity(x) }'
    made.functions.append(onnx.parser.parse_function(function))
    assert check(made).nodes[0].becomes == (becomes,)


@pytest.mark.parametrize(
    ("profile", "length", "verdicts"),
    [
        ("board", 8, ["accepted", "accepted", "accepted", "not checked"]),
        ("board", 9, ["refused", "refused", "accepted", "not checked"]),
        ("board", "n", ["deferred", "deferred", "accepted", "not checked"]),
        ("acl", 8, ["accepted", "not checked", "accepted", "accepted"]),
    ],
)
def test_a_profile_judges_the_kernels_that_it_models(profile, length, verdicts):
    body = "a = Relu(x) b = my.Best<k = 1>(a) c = Identity(b) y = Exp(c)"
    report = check(custom(body, f"float[2, {length}] x"), profile=profile)
    assert [node.verdict for node in report.nodes] == verdicts


def test_the_porters_report_takes_a_custom_node():
    found = assess(custom("y = my.Best<k = 1>(x)"), profiles=["board"])
    assert "my.Best" in str(found)


@pytest.mark.parametrize(
    ("kernel", "domain", "cause"),
    [(TOP, "", "domain of your own"), (acl.ScatterKernel, "my", "must infer every output")],
)
def test_an_operator_that_could_not_run_is_refused(kernel, domain, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        add_onnx_operator("Other", kernel, domain=domain)
