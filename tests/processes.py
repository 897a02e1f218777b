"""Running code in a Python of its own."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import acl_py as acl

ROOT = str(Path(__file__).parent.parent)
SCATTER = "assert acl.scatter(np.zeros(3, 'int32'), [[1]], 5).tolist() == [0, 5, 0]"


def start(code, **environment):
    program = "import numpy as np, acl_py as acl\n" + textwrap.dedent(code)
    path = os.pathsep.join(filter(None, [ROOT, os.environ.get("PYTHONPATH")]))
    merged = os.environ | {"PYTHONPATH": path} | environment
    merged = {name: str(value) for name, value in merged.items() if value is not None}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([sys.executable, "-c", program], env=merged, **pipes)


def finish(process):
    """What a process printed, once it has exited cleanly."""
    try:
        output, _ = process.communicate(timeout=280)
    finally:
        process.kill()
    assert process.returncode == 0, output
    return output


def python(code, **environment):
    return finish(start(code, **environment))


def on_cpu(cache=None):
    """The environment for the default device if that is a CPU, with all caches in one folder."""
    default = acl.Device.default()
    device = default if default.kind == "cpu" else acl.Device.find("cpu")
    homes = {"XDG_CACHE_HOME": cache, "ACL_PY_CACHE_DIR": None, "POCL_CACHE_DIR": None}
    chosen = {"PYOPENCL_CTX": device.queue.device.platform.name, "PYOPENCL_NO_CACHE": None}
    return chosen | homes if cache else chosen
