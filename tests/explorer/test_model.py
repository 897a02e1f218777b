"""A model's explorer, driven from Python."""

import itertools
import json
import sys

import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_py as acl
from acl_py import TensorInfo
from acl_py.cli import explore, main
from acl_py.explorer import autosave, explore_model, load_ipython_extension
from acl_py.explorer.draft import Sheet
from acl_py.explorer.model import app, details, layout, notebook
from acl_py.onnx import ModelError, check
from tests.display.test_display import text
from tests.onnx.support import MODELS, model

MIXED = model(
    "float[n, 4] x, float[4, 3] w, float[5] odd, float limit",
    """
    two = Constant <value_float = 2.0> ()
    product = MatMul(x, w)
    turned = Transpose(product)
    y = Mul(turned, two)
    clash = Add(x, odd)
    stray = Softmax <axis = 7> (x)
    counted = Range(limit, limit, limit)
    alien = other.Thing(x)
    norm = MeanVarianceNormalization <axes = [1]> (x)
    """,
)
MIXED.opset_import.add(domain="other", version=1)


@pytest.fixture(scope="module")
def explorer():
    return explore_model(MIXED, shapes={"x": iter([2, 4])})


def pick(explorer, output):
    explorer._picture.selected = [node.output[0] for node in MIXED.graph.node].index(output)
    return explorer.children[-1]


def wires(explorer):
    boxes = explorer._picture.drawing["boxes"]
    return [(boxes[at]["label"], box["label"]) for box in boxes for at in box["parents"]]


def test_it_opens_on_the_first_refused_node_and_holds_its_call(explorer):
    assert explorer.report == check(MIXED, shapes={"x": (2, 4)})
    assert "Node 4: Add" in text(explorer._details.value)
    assert "float32[5] odd" in text(explorer._details.value)
    refused = explorer._form.config
    assert (refused.lhs.shape, refused.rhs.shape, bool(refused.validate())) == ((2, 4), (5,), False)


def test_reset_goes_back_to_the_picked_nodes_call(explorer):
    form = pick(explorer, "product")
    operands = [TensorInfo(shape, "float32") for shape in [(2, 4), (4, 3)]]
    assert [*form.config.operands.values()][:2] == operands
    form._forms["matmul"].fields["lhs.shape"].control.value = "9, 4"
    assert form.config.lhs.shape == (9, 4)
    form._reset.click()
    assert form.config.lhs.shape == (2, 4)


def test_the_calls_of_a_functions_body_are_in_a_menu(explorer):
    form = pick(explorer, "norm")
    assert form.config.op == "reduction"
    explorer._call.value = explorer._call.options[-1]
    assert (form.config.op, form.config.operation) == ("arithmetic", "divide")


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        ("two", "is loaded"),
        ("turned", "a view"),
        ("stray", "is refused"),
        ("counted", "until the model runs"),
        ("alien", "lacks"),
    ],
)
def test_a_node_with_no_kernel_call_says_why(explorer, output, reason):
    assert reason in text(pick(explorer, output).value)
    assert explorer._form not in explorer.children


def test_constants_are_drawn_on_request(explorer):
    plain = wires(explorer)
    path = ["x", "MatMul", "Transpose", "Mul", "y"]
    assert {*itertools.pairwise(path), ("w", "MatMul")} <= set(plain)
    explorer._constants.value = True
    assert sorted(wires(explorer)) == sorted([*plain, ("Constant", "Mul")])


@pytest.mark.parametrize("name", ["bert.int8", "mobilenet.qoperator"])
def test_the_form_holds_each_call_of_a_network_exactly(name):
    nodes = check(MODELS / "networks" / f"{name}.onnx", profile="acl").nodes
    configs = {config for node in nodes for config in details.calls(node)}
    assert len(configs) > 10
    assert [each for each in configs if Sheet.of(each).config != each] == []


@settings(max_examples=60)
@given(st.lists(st.lists(st.integers(0, 99), max_size=3), max_size=30))
def test_wires_run_down_and_no_box_lies_on_another_or_on_a_wire(numbers):
    parents = [[each % box for each in own if box] for box, own in enumerate(numbers)]
    places = layout.place(parents)
    cells = [(column + at, row) for column, row in places for at in range(layout.SPAN)]
    passing = set()
    for box, own in enumerate(parents):
        for column, row in (places[each] for each in own):
            assert row < places[box][1]
            below = range(row + 1, places[box][1])
            passing |= {(row, column + layout.SPAN // 2, each) for each in below}
    cells += [cell[1:] for cell in passing]
    assert len(set(cells)) == len(cells)
    assert min(itertools.chain(*places), default=0) == 0


def test_a_deep_residual_network_stays_narrow():
    parents = [[]] + [[at - 1, at - 3] if at % 3 == 0 else [at - 1] for at in range(1, 3001)]
    assert max(column for column, _ in layout.place(parents)) < 2 * layout.SPAN


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        (None, [], "No such file"),
        (b"", [], "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", [], "not an ONNX model"),
        (MIXED.SerializeToString(), ["--shape", "z=1"], "has no input 'z'"),
    ],
    ids=["missing", "empty", "pointer", "shape"],
)
def test_a_bad_model_is_named_with_the_cause_and_no_server_starts(
    tmp_path, capsys, monkeypatch, content, flags, cause
):
    monkeypatch.setattr(explore, "_working_copy", lambda *_: pytest.fail("it went on"))
    path = tmp_path / "bad.onnx"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=f"bad.onnx.*{cause}"):
        explore_model(path, shapes={"z": [1]} if flags else None)
    assert main(["explore", str(path), *flags]) == 2
    assert cause in capsys.readouterr().err


def test_flags_without_a_model_and_a_missing_onnx_are_named(capsys, monkeypatch):
    assert main(["explore", "--profile", "acl"]) == 2
    assert "need a model" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "onnx", None)
    monkeypatch.delitem(sys.modules, acl.onnx.__name__)
    assert main(["explore", "model.onnx"]) == 2
    assert "onnx extra" in capsys.readouterr().err


def test_a_notebooks_cell_and_its_saved_output_open_the_same_model(tmp_path, monkeypatch):
    name, made = "x'\n\"", onnx.ModelProto()
    made.CopyFrom(model("float[n] x", "y = Relu(x)"))
    made.graph.input[0].name = made.graph.node[0].input[0] = name
    onnx.save(made, path := tmp_path / "it's.onnx")
    (cell,) = (document := notebook.notebook(path, "acl", {name: (3,)}))["cells"]
    exec(cell["source"].replace("explore_model(", "opened = explore_model("), scope := {})
    recipe = scope["opened"]._repr_mimebundle_()[autosave.MIME]
    assert recipe == cell["outputs"][0]["data"][autosave.MIME]

    (tmp_path / "saved.ipynb").write_text(json.dumps(document))
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "saved.ipynb"))
    path.unlink()
    load_ipython_extension(None)
    revived = app.widgets.widgets.widget._instances["acl-py-model"]
    assert "No such file" in text(revived.value)
