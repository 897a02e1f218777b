"""The golden digests, the script that records them, and `acl-py selftest`."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.dtypes import ALL
from acl_py.runtime.commands import Build
from acl_py.testing import signature
from acl_py.testing.golden import records, selftest
from acl_py.testing.golden.values import STYLES, golden_values
from scripts import record_digests

OPERATORS = records.shipped_operators()
ALL_NAMES = [dtype.name for dtype in ALL]
ADVICE = "run python -m scripts.record_digests"


@pytest.mark.parametrize("op", OPERATORS)
def test_an_operator_has_digests_and_its_reference_gives_them(op):
    kernel = OPERATORS[op]
    cases = records.golden_cases(kernel)
    assert cases, f"{ADVICE} {op}"
    assert record_digests.changed_digests(kernel) == []
    covered = set().union(*(record_digests.features(kernel, case.config) for case in cases))
    wanted = {("variant", variant.name) for variant in kernel.variants} | {
        (name, value)
        for name, values in signature.listed_attributes(kernel.cases.example).items()
        for value in values
        if isinstance(value, str) and value not in ALL_NAMES
    }
    assert wanted - covered == set(), f"{ADVICE} {op}"


def test_the_values_are_those_that_the_digests_were_recorded_from():
    total = hashlib.sha256()
    for dtype in sorted(ALL_NAMES):
        for style in STYLES:
            for constraints in ({}, {"between": [0, 1]}, {"sorted": True}, {"positive": True}):
                values = golden_values(acl.TensorInfo((3, 99), dtype), 0, style, constraints)
                total.update(values.tobytes())
    assert total.hexdigest()[:16] == "ff566c9e94c2efa5"


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_each_style_has_the_floats_that_it_is_for(dtype):
    info, tiny = acl.TensorInfo((2000,), dtype), np.finfo(dtype).tiny
    ordinary, hostile, small = (golden_values(info, 0, style, {}) for style in STYLES)
    assert np.all((abs(ordinary) >= 1 / 8) & (abs(ordinary) < 8))
    assert np.cumsum(ordinary)[-1] != np.cumsum(ordinary[::-1])[-1]
    assert all(test(hostile).any() for test in (np.isnan, np.isposinf, np.isneginf))
    assert 0.1 < np.mean(abs(small) < tiny) < 0.9


@pytest.fixture
def digests(tmp_path, monkeypatch):
    """The file of `where`, as a copy that a test may change."""
    path = Path(shutil.copy(records.digests_file(acl.WhereKernel), tmp_path))
    for module in (records, record_digests):
        monkeypatch.setattr(module, "digests_file", lambda kernel: path)
    monkeypatch.setattr(record_digests, "_BUILDS", 40)
    return path


def test_recording_only_adds_lines_and_reports_a_changed_digest(digests, capsys):
    first = digests.read_text().splitlines(keepends=True)[0]
    digests.write_text(first)
    assert record_digests.main(["where"]) == 0
    assert digests.read_text().startswith(first)
    assert len(records.golden_cases(acl.WhereKernel)) > 5

    digests.write_text(changed := first.replace(json.loads(first)["digests"]["tiny"], "0" * 16))
    assert record_digests.main(["where"]) == 1
    assert "no longer gives" in capsys.readouterr().err
    assert digests.read_text() == changed


@pytest.fixture
def device(monkeypatch):
    """With programs of its own, and tested in this process, which a test can patch."""
    context = cl.Context(acl.Device.default().context.devices)
    device = acl.Device.from_queue(cl.CommandQueue(context))
    monkeypatch.setattr(acl.Device, "default", lambda: device)
    monkeypatch.setattr(
        selftest, "check_operators", lambda ops, *_: [selftest.check_operator(*ops, device, False)]
    )
    return device


def test_a_difference_is_named_saved_and_replayed(device, monkeypatch, tmp_path, capsys):
    source = Build.source
    with monkeypatch.context() as patch:
        patch.setattr(Build, "source", lambda build: source(build).replace("? b : c", "? c : b"))
        assert main(["selftest", "--op", "where", "--failures", str(tmp_path)]) == 1
        output = capsys.readouterr().out
        for expected in ("DIFFERS", "where, variant ", "WhereConfig(", "elements differ"):
            assert expected in output
        assert main(["fuzz", "--replay", output.split("--replay ")[1].split()[0]]) == 1


def test_a_refusal_is_no_difference(device, capsys):
    device._info = attrs.evolve(device.info, subnormals=False)
    assert main(["selftest", "--op", "copy"]) == 0
    output = capsys.readouterr().out
    assert "refused: device.subnormals" in output
    assert "DIFFERS" not in output


def test_a_wrong_digest_and_a_missing_or_damaged_file_do_not_pass(device, digests, capsys):
    first = digests.read_text().splitlines()[0]
    wrong = first.replace(json.loads(first)["digests"]["tiny"], "0" * 16)
    for text, status, said in (
        (wrong, 1, "reference differs"),
        ("", 1, "NOTHING"),
        ("{", 2, "line 1"),
    ):
        digests.write_text(text)
        assert main(["selftest", "--op", "where"]) == status
        assert said in "".join(capsys.readouterr())


@pytest.mark.parametrize("flags", [["--op", "abacus"], ["--device", "abacus"]])
def test_bad_arguments_exit_2(flags, capsys):
    assert main(["selftest", *flags]) == 2
    assert "abacus" in capsys.readouterr().err


CUSTOMISED = """
import os, sys
sys.modules["hypothesis"] = sys.modules["pytest"] = None
from acl_py.kernels import Program
build = Program.build
Program.build = lambda self, job: os.abort() if job.config.op == "gather" else build(self, job)
"""


@pytest.mark.slow
def test_the_command_needs_no_test_library_and_outlives_a_crash(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CUSTOMISED)
    path = os.pathsep.join([str(tmp_path), str(Path(acl.__file__).parents[1])])
    command = [sys.executable, "-m", "acl_py", "selftest", "--op", "gather", "--op", "where"]
    options = {"env": os.environ | {"PYTHONPATH": path}, "cwd": tmp_path, "text": True}
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 1, done.stderr
    assert "gather  DIFFERS: crash" in done.stdout
    assert "where   agrees" in done.stdout
