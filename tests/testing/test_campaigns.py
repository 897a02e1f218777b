"""`acl-py fuzz`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.dtypes import ALL
from acl_py.testing import Case
from tests.testing.conftest import EXAMPLE

ROOT = Path(__file__).parents[2]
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_clean_campaign_counts_cases_rules_and_variants(tmp_path):
    done = command(tmp_path, f"--module={EXAMPLE}", "--op=roll", "--count=200")
    assert done.returncode == 0, done.stderr
    counts = json.loads((tmp_path / "report.json").read_text())["operators"]["roll"]
    assert sum(counts["variants"].values()) > counts["ran"] >= counts["distinct"] >= 200
    assert all(0 < count < counts["ran"] for count in counts["variants"].values())
    assert f"roll.dst-shape={counts['sole_violations']['roll.dst-shape']}" in done.stdout
    assert "tensor.dst-overlap" in counts["limits"]
    assert [path.name for path in tmp_path.iterdir()] == ["report.json"]


@pytest.mark.slow
def test_a_short_campaign_takes_each_operator_in_turn_and_says_what_it_missed(tmp_path):
    ops = ("--op=roll", "--op=top_k", "--op=gather")
    done = command(tmp_path, f"--module={EXAMPLE}", *ops, "--count=60")
    assert done.returncode == 0, done.stderr
    counts = json.loads((tmp_path / "report.json").read_text())["operators"]
    assert all(each["ran"] for each in counts.values())
    missed = counts["gather"]["not_reached"]
    assert 0 < len(missed["src"]) < len(ALL)
    assert f"src={','.join(missed['src'])}" in done.stdout
    assert "were not reached" in done.stdout


def test_a_campaign_in_which_nothing_ran_is_no_success(tmp_path, capsys):
    ops = ("--op=arg_min_max", "--op=where")
    assert main(["fuzz", "--seconds=0.001", "--workers=1", *ops, f"--json={tmp_path / 'r'}"]) == 1
    printed = capsys.readouterr()
    assert "nothing ran" in printed.err
    assert "no case ran of arg_min_max, where" in printed.out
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
