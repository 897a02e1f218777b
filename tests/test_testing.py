"""The fuzzer itself, mostly on the guide's kernel, which has a single small program."""

import ast
import importlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

import acl_py as acl
from acl_py import testing
from acl_py.cli import main
from acl_py.dtypes import ALL
from acl_py.kernels.kernel import KERNELS
from acl_py.testing import Case, Failure, check_case, check_config, check_kernel
from acl_py.validate.config import CONFIG_TYPES

ROOT = Path(__file__).parents[1]
EXAMPLE = "examples.custom_kernel.roll"
OPERATORS = pytest.mark.parametrize("kernel", KERNELS.values(), ids=list(KERNELS))
ONE_PROGRAM = {"dtypes": ["float32"], "examples": 300, "near_misses": 0}


@pytest.fixture(scope="module")
def loaded():
    module = importlib.import_module(EXAMPLE)
    KERNELS.pop("roll", None), CONFIG_TYPES.pop("roll", None)
    return module


@pytest.fixture
def roll(loaded, monkeypatch):
    """The example, registered for one test only, since other tests list the operators."""
    monkeypatch.setitem(KERNELS, "roll", loaded.RollKernel)
    monkeypatch.setitem(CONFIG_TYPES, "roll", loaded.RollConfig)
    return loaded


def faulty(roll, **members):
    return type("Faulty", (roll.RollKernel,), members)


def idle_when_large(roll):
    """A rotation that does nothing if there are 20 elements or more."""

    def plan(job, plan):
        if job.config.dst.size < 20:
            roll.plan_rotation(job, plan)

    return faulty(roll, variants=(attrs.evolve(roll.VARIANTS[0], plan=plan), roll.VARIANTS[1]))


def test_the_guide_runs(roll):
    page = (ROOT / "docs/writing-a-kernel.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    scope = {}
    exec("\n".join(blocks), scope)
    assert scope["report"].outcomes["ran"] > 50


def test_the_example_imports_only_public_names():
    tree = ast.parse((ROOT / "examples/custom_kernel/roll.py").read_text())
    imports = [n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and "acl_py" in n.module]
    assert {node.module for node in imports} == {"acl_py", "acl_py.kernels", "acl_py.validate"}
    for node in imports:
        assert {each.name for each in node.names} <= set(sys.modules[node.module].__all__)


def test_a_failure_is_shrunk_saved_and_replayed(roll, tmp_path, capsys, monkeypatch):
    kernel, path = idle_when_large(roll), tmp_path / "case.json"
    with pytest.raises(Failure) as caught:
        check_kernel(kernel, **ONE_PROGRAM)
    failure = caught.value
    assert (failure.property, failure.case.variant) in {
        ("equals-reference", "rotation"),
        ("equals-reference", None),
    }
    assert 20 <= failure.case.config.src.size < 30
    assert not failure.case.data["src"].any()
    failure.save(path)
    assert acl.Config.from_dict(json.loads(path.read_text())) == failure.case.config
    assert main(["fuzz", "--replay", str(path)]) == 0
    monkeypatch.setitem(KERNELS, "roll", kernel)
    assert main(["fuzz", "--replay", str(path)]) == 1
    assert "equals-reference" in capsys.readouterr().out


def no_long_shift(scope):
    """Refuses only calls that `build` never makes, so that a near miss has to find one."""
    long = type(scope["shift"]) is int and scope["shift"] > 1000
    return scope["dst"].dtype == scope["src"].dtype and not long


@pytest.mark.parametrize(
    ("rule", "verdict", "breaks"),
    [
        (1, lambda scope: True, "accepts-meaningless"),
        (1, lambda scope: scope["dst"].sizes == scope["src"].sizes, "validate-raises"),
        (1, lambda scope: scope["dst"].shape == scope["src"].shape, "hiding-"),
        (
            2,
            no_long_shift,
            "needlessly-strict",
        ),
    ],
)
def test_a_wrong_rule_is_caught(roll, monkeypatch, rule, verdict, breaks):
    monkeypatch.setattr(roll.RollConfig.rules[rule].condition, "evaluate", verdict)
    with pytest.raises(Failure, match=f"^{breaks}"):
        check_kernel(roll.RollKernel, examples=0, near_misses=5000)


def test_a_configure_that_refuses_by_other_rules_is_caught(roll):
    def from_config(cls, config, device):
        config.replace(shift=None).validate().raise_if_error()

    with pytest.raises(Failure, match=r"^configure-agrees"):
        check_kernel(faulty(roll, from_config=classmethod(from_config)), examples=0, near_misses=50)


def test_a_run_op_that_forgets_a_deferred_rule_is_caught(roll):
    infos = acl.TensorInfo((3,), "float32"), acl.TensorInfo((4,), "float32")
    case = Case(roll.RollConfig(*infos, shift=1), {"src": np.ones(3, "f4")}, hidden=(("src", 0),))
    assert check_case(case).outcomes == {"refused": 1}
    with pytest.raises(Failure, match=r"^run-agrees"):
        check_case(case, kernel=faulty(roll, run_op=lambda self, *tensors: None))


def test_a_wrong_uncut_axis_is_caught(roll):
    with pytest.raises(Failure) as caught:
        check_kernel(faulty(roll, uncut_axes=staticmethod(lambda config: ())), **ONE_PROGRAM)
    assert caught.value.case.window is not None or caught.value.case.parts > 1


def test_restrictions_hold_and_a_seed_repeats(roll):
    seen = []

    def plan(job, plan):
        seen.append(job)
        roll.plan_pieces(job, plan)

    kernel = faulty(roll, variants=(roll.VARIANTS[0], attrs.evolve(roll.VARIANTS[1], plan=plan)))
    options = {"variant": "general", "dtypes": ["int32", "F32"], "attributes": {"axis": 1}}
    options |= {"examples": 30, "max_elements": 100, "where": lambda config: config.shift < 0}
    reports = [check_kernel(kernel, seed=seed, **options) for seed in (1, 1, 2)]
    assert reports[0] == reports[1] != reports[2]
    assert (reports[0].outcomes.total(), list(reports[0].variants)) == (30, ["general"])
    assert {job.config.src.dtype.name for job in seen} == {"int32", "float32"}
    assert all(c.axis == 1 and c.shift < 0 and c.src.size <= 100 for c in (j.config for j in seen))
    check_kernel(kernel, examples=1, variant="general", dtypes=["int32"], wide=True, local_size=7)
    assert (seen[-1].wide, seen[-1].group) == (True, 7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "fast"}, "has rotation, general"),
        ({"attributes": {"step": 1}}, "has shift, axis"),
        ({"attributes": {"shift": "left"}}, "shift is an integer"),
        ({"variant": "rotation", "attributes": {"axis": 1}}, "no accepted configuration"),
        ({"dtypes": []}, "dtypes is empty"),
        ({"examples": 0}, "nothing to check"),
        ({"local_size": 0}, "local_size"),
    ],
)
def test_impossible_restrictions_are_errors(roll, options, message):
    with pytest.raises(ValueError, match=message):
        check_kernel(roll.RollKernel, **{"near_misses": 0} | options)


def test_what_cannot_be_checked_is_an_error(roll):
    example = roll.RollKernel.cases.example
    with pytest.raises(TypeError, match="subclass of Kernel"):
        check_kernel(example)
    with pytest.raises(acl.ValidationError):
        check_config(example.replace(axis=5))
    with pytest.raises(ValueError, match="cannot run"):
        check_config(example.replace(axis=1), variant="rotation")


def test_the_state_machine_passes_a_sound_kernel_and_not_a_faulty_one(roll):
    quick = settings(max_examples=12, stateful_step_count=20, report_multiple_bugs=False)
    run_state_machine_as_test(testing.state_machine(roll.RollKernel), settings=quick)
    machine = testing.state_machine(idle_when_large(roll))
    # Hypothesis also draws constants from our source, so even a seeded dozen can miss the fault.
    until_found = settings(quick, max_examples=200, phases=["generate"])
    with pytest.raises(AssertionError, match="elements differ"):
        run_state_machine_as_test(machine, settings=until_found)


@OPERATORS
@settings(max_examples=8)
@given(data=st.data())
def test_strategies_and_the_json_form_of_a_case(kernel, data):
    assert len(data.draw(testing.near_misses(kernel)).validate().violations) == 1
    config = data.draw(testing.configs(kernel))
    assert config.validate()
    name, info = next(iter(config.operands.items()))
    case = Case(config, data.draw(testing.operand_data(config)), hidden=((name, 0),)[: info.rank])
    read = Case.from_dict(json.loads(json.dumps(case.to_dict(), allow_nan=False)))
    assert (read.config, read.hidden, list(read.data)) == (config, case.hidden, list(case.data))
    for name, array in case.data.items():
        testing.assert_same_bits(read.data[name], array)


@settings(max_examples=30)
@given(info=testing.tensor_infos(dtype="float32"), data=st.data())
def test_a_guarded_tensor_shows_any_other_byte_changing(info, data):
    values = data.draw(testing.arrays(info.shape, info.dtype))
    guarded = testing.Guarded(info, values)
    testing.assert_same_bits(guarded.tensor.numpy(), values)
    guarded.assert_unchanged()
    whole = guarded._whole.to_pyopencl()
    at = data.draw(st.sampled_from([0, 63, whole.size - 64, whole.size - 1]))
    whole[at : at + 1].set(np.ones(1, "float32"))
    with pytest.raises(AssertionError, match="outside the tensor"):
        guarded.read()


@pytest.mark.parametrize("dtype", ALL[1:], ids=str)
def test_data_is_hostile(dtype):
    random = np.random.default_rng(0)
    values = np.concatenate([testing.hostile(random, (100,), dtype) for _ in range(100)])
    if dtype.kind == "f":
        tiny = np.finfo(dtype).smallest_subnormal
        wanted = [0.0, -0.0, tiny, -tiny, np.inf, -np.inf, np.nan]
    else:
        wanted = [0, np.iinfo(dtype).min, np.iinfo(dtype).max]
    assert {x.tobytes() for x in np.array(wanted, dtype)} <= {x.tobytes() for x in values}


CRASHING = f"""
import ctypes, os, attrs
from {EXAMPLE} import VARIANTS, RollKernel, plan_pieces
from acl_py import TensorInfo

def plan(job, plan):
    if job.config.dst.size > 200 and not os.path.exists("crashed"):
        open("crashed", "w").close()
        ctypes.string_at(0)
    if job.config.dst.size < 2000:
        plan_pieces(job, plan)

def build(draw):
    return RollKernel.config_type(TensorInfo(draw.shape(1), "float32"), shift=1)

RollKernel.variants = (attrs.evolve(VARIANTS[1], plan=plan),)
RollKernel.cases = attrs.evolve(RollKernel.cases, build=build)
"""


def command(folder, *arguments):
    paths = os.pathsep.join([str(ROOT), *sys.path])
    return subprocess.run(
        [sys.executable, "-m", "acl_py", "fuzz", "--workers=1", "--json=report.json", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
    )


def test_a_campaign_outlives_a_crash_and_reports_each_fault(roll, tmp_path):
    (tmp_path / "crashing.py").write_text(CRASHING)
    done = command(tmp_path, "--module=crashing", "--op=roll", "--count=150")
    assert done.returncode == 1, done.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["total"]["distinct"] >= 150
    sizes = {}
    for failure in report["failures"]:
        assert f"acl-py fuzz --module crashing --replay {failure['file']}" in done.stdout
        case = Case.from_dict(json.loads((tmp_path / failure["file"]).read_text()))
        sizes[failure["property"]] = case.config.src.size
    assert sizes["crash"] > 200
    assert sizes["equals-reference"] >= 2000


def test_a_clean_campaign_counts_cases_rules_and_variants(tmp_path):
    done = command(tmp_path, f"--module={EXAMPLE}", "--op=roll", "--count=200")
    assert done.returncode == 0, done.stderr
    counts = json.loads((tmp_path / "report.json").read_text())["operators"]["roll"]
    assert counts["variants"]["general"] == counts["ran"] >= counts["distinct"] >= 200
    assert 0 < counts["variants"]["rotation"] < counts["ran"]
    assert f"roll.dst-shape={counts['sole_violations']['roll.dst-shape']}" in done.stdout
    assert "tensor.dst-overlap" in counts["limits"]
    assert [path.name for path in tmp_path.iterdir()] == ["report.json"]


def test_a_campaign_in_which_nothing_ran_is_no_success(tmp_path, capsys):
    assert main(["fuzz", "--seconds=0.001", "--workers=1", f"--json={tmp_path / 'r'}"]) == 1
    assert "nothing ran" in capsys.readouterr().err
    assert json.loads((tmp_path / "r").read_text())["total"]["ran"] == 0


@pytest.mark.parametrize(
    ("argument", "content", "message"),
    [
        ("--op=scater", None, "use one of"),
        ("--module=no_such_module", None, "cannot import"),
        ("--json=missing/report.json", None, "No such file"),
        ("--failures=case.json", "", "case.json"),
        ("--replay=case.json", None, "No such file"),
        ("--replay=case.json", "[", "case.json"),
        ("--replay=case.json", json.dumps(acl.ScatterKernel.cases.example.to_dict()), "'data'"),
    ],
)
def test_bad_arguments(argument, content, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    if content is not None:
        (tmp_path / "case.json").write_text(content)
    assert main(["fuzz", argument]) == 2
    assert message in capsys.readouterr().err


def test_without_hypothesis_the_command_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "hypothesis", None)
    assert main(["fuzz"]) == 2
    assert 'pip install ".[testing]"' in capsys.readouterr().err
