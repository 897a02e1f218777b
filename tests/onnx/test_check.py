"""`acl-py check`."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from acl_py.cli import main
from acl_py.onnx import ModelReport, Report, Verdict, check
from tests.onnx.support import MODELS, counting, model

ROOT = Path(__file__).parents[2]
X = "float[2, 3] x"


def verdicts(made, **options):
    return [node.verdict for node in check(made, **options).nodes]


def test_a_dynamic_size_defers_until_it_is_given(cli):
    made = model("float[n, 3] x, float[n, 3] z", "s = Add(x, z) y, i = TopK<axis = 0>(s, k)", k=[4])
    assert verdicts(made) == ["accepted", "deferred"]
    assert verdicts(made, shapes={"x": (4, 3)}) == ["accepted", "accepted"]
    assert [cli(made, "--shape", f"z={n},3")[0] for n in (4, 3)] == [0, 1]


@pytest.mark.parametrize(
    ("inputs", "body"),
    [
        ("float[n, 3] x, float[{}, 3] z", "y = Add(x, z)"),
        ("bool[n, 1] c, float[{}, k] x", "y = Where(c, x, x)"),
        ("float[n, 3] x, float[{}, 4] z", "y = Concat<axis = 1>(x, z)"),
        ("float[n, 3] x, int64[{}, 2] i", "y = GatherElements<axis = 1>(x, i)"),
        ("float[n, 3] x, int64[{}, 1] i", "y = GatherND<batch_dims = 1>(x, i)"),
        ("float[5] x, int64[n, 1] i, float[{}] u", "y = ScatterND(x, i, u)"),
        (
            "float[n, 3] x, int64[{0}, 1] i, float[{0}, 1] u",
            "y = ScatterElements<axis = 1>(x, i, u)",
        ),
        # A size keeps its name through kernels, views and nodes that are not checked.
        ("float[n, 3] x, float[{}, 3] z", "a = Mul(x, x) b = Tan(a) c = Flatten(b) y = Add(c, z)"),
        ("float[9, 3] x, int64[n] i, float[{}, 3] z", "g = Gather(x, i) y = Add(g, z)"),
        ("float[n, 3] x, int64[{}, 1] z", "a = ArgMax<axis = 1>(x) y = Add(a, z)"),
        ("float[n, j] x, float[k] w, float[{}, 1] z", "a = Add(x, w) y = Add(a, z)"),
        ("float[n] x, float w, float[{}] z", "s = Shape(x) e = Expand(w, s) y = Add(e, z)"),
    ],
)
def test_one_name_is_one_size(inputs, body):
    last = [verdicts(model(inputs.format(name), body))[-1] for name in "nm"]
    assert last == ["accepted", "deferred"]


def test_a_size_that_may_have_been_stretched_loses_its_name():
    for other in "xz":
        made = model(
            "float[n, 1] x, float[m, 1] z", f"s = Add(x, z) y = Concat<axis = 1>(s, {other})"
        )
        assert verdicts(made) == ["deferred", "deferred"]


def test_shapes_cannot_give_one_name_two_sizes(cli):
    made = model("float[n, 3] x, float[n, n] z", "y = Identity(x)")
    status, _, err = cli(made, "--shape", "x=2,3", "--shape", "z=1,1")
    assert status == 2
    assert "the size 'n' is 2, but 1 in 'z'" in err
    assert "the size 'n' is 4, but 5 in 'z'" in cli(made, "--shape", "z=4,5")[2]


@pytest.mark.parametrize(
    "faulty",
    [
        "Add(x, wide)",
        "Add(x, double)",
        "Add<alpha = 1>(x, x)",
        "Concat<axis = 0>(row, row, row, one)",
        "Reshape(wide, s)",
        "Reshape(x, narrow)",
        "Gather<axis = 0>(x, floats)",
    ],
)
def test_checking_goes_on_after_a_refusal(faulty):
    constants = {
        "wide": counting(4, 3), "double": np.ones((2, 3)), "row": counting(1, 3), "s": [2, 3],
        "one": counting(1, 1), "narrow": np.int32([2, 3]), "floats": counting(2), "i": [0],
    }  # fmt: skip
    body = f"a = {faulty} b = Tan(a) c = Mul(b, b) d = Transpose<perm = [1, 0]>(c) y = Add(d, i)"
    nodes = check(model(X, body, **constants)).nodes
    assert [node.verdict for node in nodes[:4]] == ["refused", "not checked", *["accepted"] * 2]
    assert nodes[4].violations[0].values["dtypes"] == ("float32", "int64")


def test_a_lost_type_names_the_node_that_lost_it():
    nodes = check(model(X, "a = Add(x, x) b = custom.Op(a) c = Add(b, b) y = Add(c, c)")).nodes
    assert all(node.note.endswith("after node 1 (custom.Op)") for node in nodes[2:])


def test_advice_is_in_the_models_terms():
    report = check(model(f"{X}, float[2, 4] z", "y = Add(x, z)"))
    assert "A.shape=(2, 3), B.shape=(2, 4)" in str(report)
    assert not re.search("lhs|rhs", str(report))
    assert {change[:8] for (change,) in report.nodes[0].suggestions} == {"A.shape:", "B.shape:"}
    (node,) = check(model(X, "y, i = TopK(x, k)", k=[4])).nodes
    assert node.suggestions[0] == ("K: 4 -> 3",)
    (node,) = check(model(X, "y = ScatterND(x, i, x)", i=[[-1], [0]]), profile="acl").nodes
    assert node.violations
    assert not node.suggestions  # each would switch off wrap_negative, which ONNX cannot


def test_a_nan_delta_is_named():
    report = check(model("double a", "y = Range(a, b, c)", b=1.0, c=np.nan))
    (finding,) = report.nodes[0].violations
    assert finding.rule == "onnx.range.bounds"
    assert "NaN" in finding.message
    assert "delta=nan" in finding.got


@pytest.mark.parametrize("versions", [(13, 14), (14, 13)])
def test_the_highest_of_a_repeated_operator_set_counts(versions):
    made = model("int8[2] x", "y = Add(x, x)", opset=versions[0])  # int8 came with 14
    made.opset_import.add(domain="ai.onnx", version=versions[1])
    assert verdicts(made) == ["accepted"]


def test_a_report_pickles_and_answers_to_both_names():
    report = check(model(f"{X}, float[4] z", "y = Add(x, z)"))
    assert type(report) is ModelReport is Report
    assert str(pickle.loads(pickle.dumps(report))) == str(report)


def test_an_unknown_rank_defers():
    report = check(model("float[n, 1] x", "s = Squeeze(x) y = Add(s, s)"))
    assert [[f.rule for f in node.deferred] for node in report.nodes] == [["onnx.known-rank"]] * 2


def test_sizes_flow_through_shape_arithmetic_and_unchecked_nodes():
    body = """r = Tan(x) s = Shape(r) n = Gather(s, zero) c = Gather(s, one) h = Div(c, two)
              t = Concat<axis = 0>(n, two, h) v = Reshape(r, t) y = Add(v, w)"""
    constants = {"zero": [0], "one": [1], "two": [2]}
    for width, last in ((3, "accepted"), (4, "refused")):
        made = model("float[batch, 6] x", body, w=counting(width), **constants)
        assert verdicts(made) == ["not checked", *["accepted"] * 6, last]


@pytest.mark.parametrize(
    ("made", "profile", "why"),
    [
        (model(X, "y = Tan(x)"), None, "lacks this operator"),
        (model(X, "y = custom.Add(x, x)"), None, "lacks this operator"),
        (model(X, "z = custom.Op(x) y = Add(z, z)"), None, "type or rank is not known"),
        (model(X, "y = Add(x, x)", opset=6), None, "not as in 6"),
        (model(X, "y = Add(x, x)", opset=999), None, "installed onnx ends at"),
        (model(X, "y = Add(x, x)"), "openvino", "profile does not model"),
        (model(X, "y = Identity(x)"), "ge", "profile does not model"),
        (model(X, "y = custom.Add(x, x)"), "acl", "lacks this operator"),
        (model(X, "y, i = TopK(x, k)", k=[1]), "cldnn", "profile does not model"),
        (
            model("bool c", "y = Loop<body = a () => (bool r) { r = Not(c) }>(, c)"),
            None,
            "did not look into its graphs",
        ),
    ],
)
def test_not_checked_is_no_pass(made, profile, why, cli):
    report = check(made, profile=profile)
    assert not report
    assert {node.verdict for node in report.nodes} == {Verdict.NOT_CHECKED}
    status, out, _ = cli(made, *(["--profile", profile] if profile else []))
    assert status == 3
    assert why in out
    assert "accepted" not in out.splitlines()[-1]


def test_a_profile_refuses_warns_and_suggests(cli):
    def scatter(indices, **constants):
        inputs = f"float[4, 3] x, float[2, 3] u{indices}"
        return model(inputs, "y = ScatterND(x, i, u)", **constants)

    status, out, _ = cli(scatter(", int64[2, 1] i"), "--profile", "ACL", "--json")
    (node,) = json.loads(out)["nodes"]
    assert status == 1
    assert [(each["rule"], each["values"]) for each in node["violations"]] == [
        ("acl.scatter.index-dtype", {"indices.dtype": "int64"})
    ]
    assert node["suggestions"][0] == ["indices.dtype: int64 -> int32"]
    assert [each["rule"] for each in node["warnings"]] == ["onnx.negative-indices"]
    (node,) = check(scatter("", i=[[0], [-1]]), profile="acl").nodes
    assert "acl.scatter.attributes" in [each.rule for each in node.violations]
    assert not node.warnings
    assert verdicts(model("double[2] x", "y = Less(x, x)"), profile="acl") == ["warning"]


def sparse_constant():
    stored = onnx.numpy_helper.from_array
    made, parts = model("", "y = Identity(w)"), (stored(counting(2), "w"), stored(np.array([1, 5])))
    made.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(*parts, [2, 3]))
    return made


def shuffle(dtype, *shape):
    split = [shape[0], 2, shape[1] // 2, *shape[2:]]
    perm = [0, 2, 1, *range(3, len(split))]
    body = f"s = Reshape(x, a) t = Transpose<perm = {perm}>(s) y = Reshape(t, b)"
    return model(f"{dtype}{list(shape)} x", body, a=split, b=shape)


ELEMENTS = "y = GatherElements<axis = 3>(x, i)"


@pytest.mark.parametrize(
    ("made", "profile", "verdict"),
    [
        (model("bool[2] x", "y = Not(x)"), "acl", "accepted"),
        (model("bool[2] x", "y = Not(x)"), "ge", "not checked"),
        (model("bool[2] x", "y = Equal(x, x)"), "acl", "accepted"),
        (model(X, "y = Less(x, x)"), "ge", "not checked"),
        (model(X, "y = Greater(x, x)"), "ge", "accepted"),
        (model("float[n] x", "y = Greater(x, x)"), "ge", "refused"),
        (sparse_constant(), "acl", "accepted"),
        (model(f"{X}, int64[0] i", "y = ScatterND(x, i, x)"), "acl", "refused"),
        (model("float[1, 1, 2, 4] x, int64[1, 1, 2, 1] i", ELEMENTS), "cldnn", "refused"),
        (model("float[1, 1, 2, 4] x, int64[1, 1, 1, 1] i", ELEMENTS), "cldnn", "not checked"),
        (shuffle("bool", 1, 6, 2, 2), "acl", "accepted"),
        (shuffle("float", 1, 6, 2), "acl", "accepted"),
        (shuffle("int32", 1, 6, 2, 2), "openvino", "not checked"),
        (shuffle("float", 1, 6, 2, 2), "cldnn", "accepted"),
    ],
)
def test_a_profile_judges_what_the_library_would_run(made, profile, verdict):
    assert check(made)
    assert set(verdicts(made, profile=profile)) == {verdict}


def test_a_shuffle_that_the_library_would_not_fuse_says_why():
    report = check(shuffle("int32", 1, 6, 2, 2), profile="openvino")
    assert "openvino.shuffle_channels.dtype" in str(report)


def test_a_profile_is_not_asked_about_our_views():
    made = model(X, "e = Expand(x, s) y = Greater(e, x)", s=[4, 1, 1])
    assert verdicts(made, profile="acl") == ["accepted", "accepted"]


@pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
def test_an_exported_shufflenet(exporter):
    def shuffles(**options):
        nodes = check(MODELS / f"shufflenet.{exporter}.onnx", **options).nodes
        convolutions = {node.verdict for node in nodes if node.op == "Conv"}
        assert (convolutions == {"not checked"}) == (options.get("profile") == "openvino")
        return [node.verdict for node in nodes if node.becomes == ("shuffle_channels",)]

    assert shuffles() == shuffles(profile="openvino") == ["accepted"] * 6
    assert shuffles(profile="acl") == ["refused"] * 6
    assert shuffles(profile="acl", shapes={"image": (1, 3, 16, 16)}) == ["accepted"] * 6


def test_it_needs_neither_opencl_nor_the_weights(tmp_path):
    made = model(X, "y = Add(x, w)", w=counting(3))
    path, weights = tmp_path / "m.onnx", tmp_path / "weights"
    onnx.save(made, path, save_as_external_data=True, size_threshold=0, location=weights.name)
    weights.unlink()
    code = "import sys; sys.modules['pyopencl'] = None; import acl_py.cli as c; sys.exit(c.main())"
    command = [sys.executable, "-c", code, "check", path]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "1 accepted" in done.stdout


def test_without_onnx_it_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, "acl_py.onnx")
    assert main(["check", "model.onnx"]) == 2
    assert 'pip install ".[onnx]"' in capsys.readouterr().err


def test_vast_tensors_are_never_made():
    body = "f = ConstantOfShape(s) g = Add(f, f) t = Tile(g, r) y = Range(a, b, a)"
    made = model("", body, "t y", s=[10**7, 10**7], r=[2, 2], a=np.int64(1), b=10**17)
    assert verdicts(made) == ["accepted"] * 4


def test_names_stay_text(cli):
    odd = "\x1b[2J\r\n\u202e[bold]\x9b"
    made = model(X, "a = Tan(x) b = Flatten<axis = 1>(x) y = Flatten<axis = 9>(x)")
    nodes = made.graph.node
    nodes[0].op_type = nodes[0].domain = nodes[1].attribute[0].name = odd
    nodes[2].name = odd + "BYTES" + "n" * 10**5
    reports = [
        cli(made.SerializeToString().replace(b"BYTES", b"\xff" * 5), *flags)[1]
        for flags in ([], ["--json"])
    ]
    nodes[2].input[0] = odd
    for shown in (*reports, cli(made)[2]):
        assert "[bold]" in shown
        assert all(line.isprintable() for line in shown.split("\n"))
    assert len(reports[0]) < 3000
    assert json.loads(reports[1])["nodes"][2]["name"].startswith(odd)
