"""The explorer's widgets, driven from Python."""

import json
import subprocess
import sys

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py import TensorInfo
from acl_py.cli import main
from acl_py.explorer import explore, samples, snippets, sweep, texts, trial
from acl_py.explorer.app import _TABS, Explorer
from acl_py.explorer.draft import Draft, Sheet
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import Case, Failure, tensor_infos
from acl_py.testing.signature import operands_read
from tests.display.test_display import HOSTILE, text
from tests.validate.test_repair import OPS

EXAMPLE = acl.ScatterKernel.cases.example


def field(explorer, name):
    return explorer._forms[explorer.config.op].fields[name]


def page(explorer, title):
    explorer._tabs.selected_index = _TABS.index(title)
    if title == "Run":
        explorer._run.click()
    return text(explorer._pages[title].value)


def load(explorer, pasted):
    explorer._loader.pasted.value = pasted
    explorer._loader.button.click()
    return text(explorer._loader.message.value)


def verdict(explorer, profile):
    return text(explorer._verdicts[profile].text.value)


@pytest.fixture(scope="module")
def shared():
    return explore()


@pytest.fixture
def explorer(shared):
    shared._sheets.clear()
    shared._tabs.selected_index = 0
    shared._adopt(EXAMPLE.replace(profile="acl"), None)
    return shared


@pytest.mark.parametrize("op", OPS)
def test_each_operator_opens_on_its_example(explorer, op, capsys):
    explorer._op.value = op
    config = explorer.config
    assert config.replace(profile=None) == KERNELS[op].cases.example
    assert page(explorer, "Rules").startswith("accepted")
    assert all(name in page(explorer, "Memory") for name in config.resolved().operands)
    assert "✓" in page(explorer, "Map").partition("✓ accepted")[0]
    assert snippets.as_python(config) in page(explorer, "Code")
    assert acl.Config.from_dict(json.loads(snippets.as_json(config))) == config
    exec(snippets.as_python(config), scope := {})
    assert scope["status"].config == config
    assert capsys.readouterr().out.startswith("accepted")


def test_padding_turns_acls_verdict_and_its_suggestion_turns_it_back(explorer):
    field(explorer, "dst.padding").control.value = "0 0, 0 2"
    assert "accepted" in verdict(explorer, None)
    assert "refused" in verdict(explorer, "acl")
    assert "acl.scatter.padding" in verdict(explorer, "acl")
    explorer._verdicts["acl"].buttons[0].click()
    assert explorer.config == EXAMPLE.replace(profile="acl")
    assert field(explorer, "dst.padding").control.value == ""


def test_a_warning_is_shown_and_can_be_mended(explorer):
    field(explorer, "updates.shape").control.value = "2x3"
    field(explorer, "indices.shape").control.value = "(2, 3, 2)"
    field(explorer, "indices.padding").control.value = "(0, 0), (0, 1), (0, 0)"
    assert "acl.scatter.stride-indices" in verdict(explorer, "acl")
    explorer._verdicts["acl"].buttons[0].click()
    assert explorer.config.indices == TensorInfo((2, 3, 2), "int32")


@pytest.mark.parametrize(
    ("name", "typed", "message"),
    [
        ("dst.shape", "5, -", "write an integer"),
        ("dst.shape", "5, -6", "from 0"),
        ("dst.shape", "9" * 5000, "write an integer"),
        ("dst.shape", HOSTILE, "write an integer"),
        ("dst.padding", "(0, 0), (", "as in (0, 0), (0, 2)"),
        ("dst.layout", "nhw", "did you mean 'nhwc'?"),
        ("dst.layout", "0, 0", "each of 2 axes once"),
        ("dst.strides", "-6, 1", "offset must be at least 24"),
        ("dst.offset", "1.", "write an integer"),
    ],
    ids=range(9),
)
def test_a_half_typed_value_gets_a_message_beside_its_field(explorer, name, typed, message):
    before, edited = explorer.config, field(explorer, name)
    good, edited.control.value = edited.control.value, typed
    assert message in text(edited.message.value)
    assert "<script" not in edited.message.value
    assert (explorer.config, explorer._run.disabled) == (before, True)
    edited.control.value = good
    assert (text(edited.message.value), explorer._run.disabled) == ("", False)


def test_dst_follows_the_inputs_until_it_is_given(explorer):
    explorer._op.value = "lookup_table"
    field(explorer, "indices.shape").control.value = "3, 7"
    assert field(explorer, "dst.shape").control.value == "3, 7"
    explorer._forms["lookup_table"].infer.value = False
    assert explorer.config.dst == TensorInfo((3, 7), "float32")
    field(explorer, "axis").control.value = "xy"
    assert "write an integer, or" in field(explorer, "axis").message.value
    field(explorer, "axis").control.value = "XYF"
    assert explorer.config.axis == "xyf"


@given(st.lists(st.integers(0, 3), max_size=5).flatmap(lambda s: tensor_infos(tuple(s), "int8")))
def test_the_fields_spell_any_tensor(info):
    assert texts.read_tensor(texts.written(info)) == info


def test_the_map_names_the_rule_that_refuses():
    sheet = Sheet.of(EXAMPLE.replace(profile="acl"))
    unpadded, padded, *_ = sweep.verdicts(sheet, "indices.shape[1]", "dst.padding[1]")
    length, shape = "scatter.index-length", "scatter.updates-shape"
    assert [cell.rule for cell in unpadded[:4]] == [length, shape, None, length]
    assert [cell.rule for cell in padded[:4]] == [length, shape, "acl.scatter.padding", length]


def test_run_checks_and_times_each_capable_variant(explorer):
    explorer._op.value = "search_sorted"
    capable = KERNELS["search_sorted"].from_config(explorer.config).explain().capable
    report = page(explorer, "Run")
    assert report.count("matches") == report.count(" µs") == len(capable)
    assert report.count("OpenCL source of") == len(capable)
    assert "kernel void" in report
    field(explorer, "values.shape").control.value = "4, 7"
    assert "matches" not in explorer._pages["Run"].value


def test_run_reports_a_result_that_differs(monkeypatch):
    kind = acl.SearchSortedKernel
    true = kind.reference
    monkeypatch.setattr(
        kind, "reference", staticmethod(lambda a, b, **more: true(a, b, **more) + 1)
    )
    monkeypatch.setattr(kind, "cases", attrs.evolve(kind.cases, allows=lambda *_: False))
    report = text(trial.run(kind.cases.example, None))
    assert "fails equals-reference" in report
    assert "matches" not in report


@pytest.mark.parametrize(
    ("shape", "reason"),
    [("?, 6", "needs every size"), ("99999, 99999", "reduce a size"), ("5", "index-length")],
)
def test_run_says_why_it_cannot(explorer, shape, reason):
    field(explorer, "dst.shape").control.value = shape
    assert reason in page(explorer, "Run")


def test_a_fuzzers_failure_is_loaded_and_replayed_with_its_data(explorer, tmp_path):
    config = acl.SearchSortedKernel.cases.example.resolved()
    data = {name: np.full(info.sizes, 77.5, info.dtype) for name, info in config.operands.items()}
    del data["dst"]
    case = Case(config, data, variant="general", parts=2, hidden=(("values", 1),))
    Failure("equals-reference", HOSTILE, case).save(tmp_path / "failure.json")
    assert HOSTILE in load(explorer, (tmp_path / "failure.json").read_text())
    assert explorer.config == case.dynamic_config
    report = page(explorer, "Run")
    assert "as saved: matches" in report
    assert "77.5" in report
    field(explorer, "values.offset").control.value = "4"
    assert "77.5" not in page(explorer, "Run")


def test_bad_json_changes_nothing_and_a_bad_attribute_is_loaded_to_be_refused(explorer):
    before, said = explorer.config, load(explorer, '\n{"op": "scater", "tensors": {}}')
    assert said == "line 2: unknown op 'scater'; did you mean 'scatter'?"
    assert explorer.config == before
    load(explorer, json.dumps(EXAMPLE.replace(reduction="avg", ordered=1).to_dict()))
    assert "scatter.reduction" in verdict(explorer, None)
    assert "scatter.ordered" in verdict(explorer, None)


ODD = ["3", " 3", "None", "unset", "true", "'xyf'", "", 3.0, 1, True, None, [3], {"a": 1}, 10**40]


@pytest.mark.parametrize("op", OPS)
def test_the_fields_keep_any_attribute_as_it_was_loaded(op):
    example = KERNELS[op].cases.example
    for name, domain in example.schema().attributes.items():
        for value in [*ODD, float("nan"), *domain.choices]:
            config = example.replace(**{name: value})
            assert repr(Draft.of(config).read()) == repr(config)


def test_load_reports_every_fault_that_validate_does(explorer, tmp_path, capsys):
    lines = [
        "{",
        json.dumps(EXAMPLE.to_dict() | {"data": 1}),
        '{"op": "gather"}',
        snippets.as_json(EXAMPLE),
    ]
    (path := tmp_path / "many.jsonl").write_text("\n".join(lines))
    assert main(["validate", str(path)]) == 2
    faults = [each.partition(f"{path}:")[2] for each in capsys.readouterr().err.splitlines()]
    said = load(explorer, path.read_text())
    assert [f"line {fault}" in said for fault in faults] == [True, True]
    assert "the first of 2: accepted" in said
    assert "Run cannot use its data" in said


@pytest.mark.parametrize(
    "typed",
    [{"dst.strides": "6, 1"}, {"dst.strides": "1, 5"}, {"dst.padding": "0 0 0 2"}],
    ids=str,
)
def test_each_cell_of_the_map_is_the_verdict_on_typing_it(explorer, typed):
    for name, value in typed.items():
        field(explorer, name).control.value = value
    rows = sweep.verdicts(explorer._sheet, "dst.shape[1]", "dst.shape[0]")
    for height in (1, 5, 6):
        for width in (0, 1, 4, 6, 7):
            field(explorer, "dst.shape").control.value = f"{height}, {width}"
            broken = [each.rule for each in explorer.config.validate().violations]
            assert rows[height][width].rule == next(iter(broken), None)


def test_a_suggestion_is_applied_exactly_where_strides_stood_for_padding(explorer):
    field(explorer, "dst.strides").control.value = "8, 1"
    suggested = explorer.config.validate().suggest()[0]
    explorer._verdicts["acl"].buttons[0].click()
    assert explorer.config == suggested


@pytest.mark.parametrize("typed", ["5 x 6", "5X6", "5 \u00d7 6", "5*6", "[5, 6]"])
def test_a_shape_is_read_as_people_write_it(typed):
    assert Draft.of(EXAMPLE).edited({"dst.shape": typed}).read() == EXAMPLE


@pytest.mark.parametrize("op", OPS)
def test_runs_data_tells_a_kernel_that_does_nothing(op):
    kind = KERNELS[op]
    config = kind.cases.example
    data = samples.sample(kind, config)
    result = kind.reference(*map(data.get, operands_read(kind)), **config.attributes)
    assert all(
        (np.isfinite(array).all() and array.min() < array.max()) or array.size == 1
        for array in data.values()
    )
    for output in result if isinstance(result, tuple) else [result]:
        assert output.min() < output.max()
        assert not np.array_equal(output, data.get("dst"))


def test_run_admits_it_when_no_data_can_tell():
    nothing = EXAMPLE.replace(
        updates=TensorInfo((0,), "float32"), indices=TensorInfo((0, 2), "int32")
    )
    assert "a match says little" in text(trial.run(nothing, None))


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "mine.ipynb"))
    return tmp_path / "mine.ipynb"


def test_edits_belong_to_one_cell_and_what_it_opens_on(notebook):
    field(Explorer("top_k", None, "a"), "k").control.value = "7"
    assert Explorer("top_k", None, "a").config.k == 7
    assert Explorer("top_k", None, "b").config.k == 3
    assert Explorer(acl.TopKKernel.cases.example.replace(k=2), None, "a").config.k == 2


def test_saved_edits_that_are_damaged_or_cannot_be_written_are_reported(notebook):
    explorer = Explorer("top_k", None, "a")
    (notebook.parent / ".acl_py").write_text("in the way")
    field(explorer, "k").control.value = "7"
    assert "Edits are not being saved" in explorer._remark.value
    (notebook.parent / ".acl_py").unlink()
    field(explorer, "k").control.value = "8"
    assert "not being saved" not in explorer._remark.value
    whole = explorer._file.read_text()
    for damaged in (whole[:50], "[]", whole.replace('"k"', '"kk"'), whole.replace('"8"', "8")):
        explorer._file.write_text(damaged)
        again = Explorer("top_k", None, "a")
        assert (again.config.k, "cannot be restored" in again._remark.value) == (3, True)


def test_only_run_needs_opencl():
    script = """
import sys
from acl_py.explorer import explore
explorer = explore()
for explorer._tabs.selected_index in range(6):
    assert "pyopencl" not in sys.modules
explorer._device = "no such device"
explorer._run.click()
print(explorer._pages["Run"].value)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "no such device" in done.stdout
    assert "Traceback" not in done.stdout + done.stderr


def test_an_unknown_operator_is_named():
    with pytest.raises(ValueError, match="did you mean 'scatter'"):
        explore("scater")
