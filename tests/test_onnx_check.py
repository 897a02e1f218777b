"""`acl-py check`, and the rules of ONNX's operators."""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from acl_py.cli import main
from acl_py.onnx import ModelError, Verdict, check, rules
from acl_py.onnx.operators import OPERATORS
from tests.onnx_support import MODELS, counting, model

ROOT = Path(__file__).parents[1]
X = "float[2, 3] x"


@pytest.fixture
def cli(tmp_path, capsys):
    def run(made, *flags):
        path = tmp_path / "model.onnx"
        path.write_bytes(made if isinstance(made, bytes) else made.SerializeToString())
        return main(["check", str(path), *flags]), *capsys.readouterr()

    return run


def verdicts(made, **options):
    return [node.verdict for node in check(made, **options).nodes]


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
    ("onnx.rank", model(f"float{[1] * 9} x", "y = Identity(x)")),
    ("onnx.size", model(f"float{[2**40] * 2} x", "y = Identity(x)")),
    ("onnx.size", model(X, "y = Tile(x, r)", r=[2**62, 2**62])),
    ("onnx.size", model("", "y = Range(a, b, c)", a=0.0, b=1e300, c=1.0)),
    ("onnx.list", model(X, "y = Reshape(x, s)", s=[[6]])),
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
    assert set(re.findall(r"^\| `(onnx\.[^`]+)`", page, re.MULTILINE)) == ids
    assert set(OPERATORS) <= set(re.findall(r"\w+", page))


def test_a_dynamic_size_defers_until_it_is_given(cli):
    made = model("float[n, 3] x, float[n, 3] z", "s = Add(x, z) y, i = TopK<axis = 0>(s, k)", k=[4])
    assert verdicts(made) == ["deferred", "deferred"]
    assert verdicts(made, shapes={"x": (4, 3)}) == ["accepted", "accepted"]
    assert [cli(made, "--shape", f"z={n},3")[0] for n in (4, 3)] == [0, 1]


def test_an_unknown_rank_defers():
    report = check(model("float[n, 1] x", "s = Squeeze(x) y = Add(s, s)"))
    assert [[f.rule for f in node.deferred] for node in report.nodes] == [["onnx.known-rank"]] * 2


def test_sizes_flow_through_shape_arithmetic_and_unchecked_nodes():
    body = """r = Relu(x) s = Shape(r) n = Gather(s, zero) c = Gather(s, one) h = Div(c, two)
              t = Concat<axis = 0>(n, two, h) v = Reshape(r, t) y = Add(v, w)"""
    constants = {"zero": [0], "one": [1], "two": [2]}
    for width, last in ((3, "accepted"), (4, "refused")):
        made = model("float[batch, 6] x", body, w=counting(width), **constants)
        assert verdicts(made) == ["not checked", *["accepted"] * 6, last]


@pytest.mark.parametrize(
    ("made", "profile", "why"),
    [
        (model(X, "y = Relu(x)"), None, "lacks this operator"),
        (model(X, "y = custom.Add(x, x)"), None, "lacks this operator"),
        (model(X, "z = custom.Op(x) y = Add(z, z)"), None, "type or rank is not known"),
        (model(X, "y = Add(x, x)", opset=6), None, "not as in 6"),
        (model(X, "y = Add(x, x)", opset=999), None, "installed onnx ends at"),
        (model(X, "y = Add(x, x)"), "acl", "profile does not model"),
        (model(X, "y = Identity(x)"), "acl", "profile does not model"),
        (model(X, "y, i = TopK(x, k)", k=[1]), "cldnn", "profile does not model"),
        (
            model("bool c", "y = If<then_branch = a () => (bool r) { r = Not(c) }>(c)"),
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


def test_a_profile_is_not_asked_about_our_views():
    made = model(X, "e = Expand(x, s) y = Greater(e, x)", s=[4, 1, 1])
    assert verdicts(made, profile="acl") == ["not checked", "accepted"]


@pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
def test_an_exported_shufflenet(exporter):
    def shuffles(**options):
        nodes = check(MODELS / f"shufflenet.{exporter}.onnx", **options).nodes
        assert {node.verdict for node in nodes if node.op == "Conv"} == {"not checked"}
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


def with_dims(*dims):
    made = model(X, "y = Add(x, w)", w=counting(3))
    made.graph.initializer[0].dims[:] = dims
    return made


WHOLE = (MODELS / "detection.torchscript.onnx").read_bytes()


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not an ONNX model"),
        (WHOLE[:1000], "cut short"),
        (WHOLE[:2], "no graph"),
        (model(X, "a = Add(x, y) y = Add(x, a)"), "a cycle through node"),
        (model(X, "y = Add(x, y)"), "a cycle through node"),
        (model(X, "y = Add(x, z)"), "node 0 (Add) needs 'z', which nothing defines"),
        (model(X, "z = Add(x, x)"), "outputs needs 'y'"),
        (model(X, "y = Add(x, x) y = Sub(x, x)"), "'y' is defined 2 times"),
        (with_dims(10**15), "'w' does not hold"),
        (with_dims(-1), "'w' has a negative size"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_model(made, message, cli):
    status, out, err = cli(made)
    assert (status, out) == (2, "")
    assert message in err


def test_paths_and_shapes_that_cannot_be_used(cli, tmp_path):
    for path, message in ((tmp_path / "no", "No such file"), (os.devnull, "not a regular file")):
        with pytest.raises(ModelError, match=message):
            check(path)
    made = model("float[n, 3] x", "y = Identity(x)")
    assert "its inputs are 'x'" in cli(made, "--shape", "z=1")[2]
    assert "has shape (None, 3), got (1, 4)" in cli(made, "--shape", "x=1,4")[2]
    assert "must be from 0" in cli(made, "--shape", f"x={2**70},3")[2]
    assert "twice" in cli(made, "--shape", "x=1,3", "--shape", "x=2,3")[2]
    with pytest.raises(SystemExit, match="2"):
        cli(made, "--shape", "x=1,-3")


def test_vast_tensors_are_never_made():
    body = "f = ConstantOfShape(s) g = Add(f, f) t = Tile(g, r) y = Range(a, b, a)"
    made = model("", body, "t y", s=[10**7, 10**7], r=[2, 2], a=np.int64(1), b=10**17)
    assert verdicts(made) == ["accepted"] * 4


def test_names_stay_text(cli):
    odd = "\x1b[2J\r\n\u202e[bold]\x9b"
    made = model(X, "a = Relu(x) b = Flatten<axis = 1>(x) y = Flatten<axis = 9>(x)")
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


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(MODELS.glob("*.onnx")), ids=lambda path: path.stem)
def test_changed_bytes_give_a_report_or_a_clear_error(path, cli):
    rng, statuses = random.Random(0), set()
    for _ in range(60):
        damaged = bytearray(path.read_bytes())
        damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 2, 7, 127, 255])
        status, out, err = cli(bytes(damaged))
        assert ("cannot check" in err) if status == 2 else (" nodes: " in out)
        statuses.add(status)
    assert len(statuses) > 1
