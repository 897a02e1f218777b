"""The example as its users get it: built, installed, and found by each command."""

import json
import os
import shutil
import subprocess
import sysconfig
import venv

import onnx
import onnx.parser
import pytest

from tests.plugins.support import EXAMPLE
from tests.processes import ROOT

MODEL = """
<ir_version: 10, opset_import: ["com.example": 1]>
g (float[1, 3] x) => (int8[1, 3] codes) { codes = com.example.RowQuantize<limit = 8>(x) }
"""
CALL = {"op": "row_quantize", "tensors": {"src": {"shape": [4, 6], "dtype": "float32"}}}
EXPLORER = """
from acl_py.explorer import explore
config = explore("row_quantize").config
print(config.op, config.profile)
"""


@pytest.mark.slow
def test_each_command_finds_the_installed_example(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def python(*arguments, status=0):
        command = [tmp_path / "venv/bin/python", *arguments]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    def acl_py(words, status=0):
        return python("-m", "acl_py", *words.split(), status=status)

    venv.create(tmp_path / "venv", symlinks=True)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "outer.pth").write_text(f"{ROOT}\n{sysconfig.get_path('purelib')}\n")
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    python("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", source)
    shutil.rmtree(source)
    (tmp_path / "call.json").write_text(json.dumps(CALL))
    onnx.save(onnx.parser.parse_model(MODEL), tmp_path / "model.onnx")

    assert "row_quantize, profile toy" in acl_py("rules row_quantize")
    assert "error[toy.row_quantize.length]" in acl_py("validate call.json --profile toy", 1)
    assert "src.shape: (1, 3) -> (1, 16)\n" in acl_py("check model.onnx --profile toy", 1)
    acl_py("fuzz --op row_quantize --count 20 --workers 1 --json report.json")
    assert json.loads((tmp_path / "report.json").read_text())["operators"]["row_quantize"]["ran"]
    assert python("-c", EXPLORER).endswith("row_quantize toy\n")
