"""The command, and the package as users install it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.runtime import device, discovery
from tests.runtime.test_discovery import Altered

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_demo(capsys):
    assert main(["demo"]) == 0
    output = capsys.readouterr().out
    for expected in ("error[acl.scatter.padding]", acl.Device.default().name, "bit for bit"):
        assert expected in output


def test_devices_says_why_one_is_unusable(capsys, monkeypatch):
    real, default = discovery.candidates(), acl.Device.default()
    broken = discovery.ListedDevice(Altered(available=False), real[0].info)
    monkeypatch.setattr(device.discovery, "candidates", lambda: (*real, broken))
    assert main(["devices"]) == 0
    output = capsys.readouterr().out
    assert "unusable: its driver has no compiler" in output
    assert f"default: {default.name}" in output


def test_a_device_error_is_one_line_and_exit_status_1(capsys):
    assert main(["demo", "--device", "abacus"]) == 1
    assert capsys.readouterr().err.startswith("acl-py: no OpenCL device matches 'abacus'")


@pytest.mark.slow
def test_installed_from_a_wheel_and_from_git_it_runs_with_no_system_driver_or_linker(tmp_path):
    source, venv, no_drivers = tmp_path / "source", tmp_path / "venv", tmp_path / "vendors"
    no_drivers.mkdir()
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), (*author, "commit", "-m", "source")):
        run("git", *command, cwd=source)
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source)
    run(sys.executable, "-m", "venv", venv)
    # With nothing on PATH there is no linker, so PoCL is as unusable as on a CPU that it predates.
    environment = {
        "HOME": str(tmp_path),
        "PATH": str(no_drivers),
        "OCL_ICD_VENDORS": str(no_drivers),
    }
    for requirement in (next(tmp_path.glob("*.whl")), f"git+{source.as_uri()}"):
        run(venv / "bin/pip", "install", "--no-compile", requirement)
        assert next(venv.rglob("acl_py/py.typed"), None)
        for command in ([venv / "bin/acl-py"], [venv / "bin/python", "-m", "acl_py"]):
            assert "bit for bit" in run(*command, "demo", cwd=no_drivers, env=environment)
        assert "on Intel" in run(*command, "devices", env=environment, cwd=no_drivers)
        run(venv / "bin/pip", "uninstall", "--yes", "acl_py")
