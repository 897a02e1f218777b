"""Launches that make no event."""

import subprocess
import sys

import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.runtime.launches import Launcher, Launchers
from acl_py.runtime.programs import Programs

SOURCE = "kernel void mark(global int *x) { x[get_global_id(1) * 4 + get_global_id(0)] = 1; }"


@pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")
def test_it_runs_on_every_axis_and_a_refusal_is_raised():
    tensor = acl.Tensor.from_numpy(np.zeros((4, 4), "int32"))
    queue = tensor.device.queue
    launcher = Launcher(cl.Program(queue.context, SOURCE).build().mark, (2, 3), (2, 1))
    with pytest.raises(cl.Error, match="INVALID_KERNEL_ARGS"):
        launcher.without_event(queue)
    launcher.kernel.set_arg(0, tensor._memory.buffer)
    launcher.without_event(queue)
    assert tensor.numpy().tolist() == [[1, 1, 0, 0]] * 3 + [[0] * 4]


@pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")
def test_a_refusal_stops_those_after_it():
    tensor = acl.Tensor.from_numpy(np.zeros((4, 4), "int32"))
    queue = tensor.device.queue
    program = cl.Program(queue.context, SOURCE).build()
    row = [Launcher(cl.Kernel(program, "mark"), (n, 1), (1, 1)) for n in (1, 2, 3, 4)]
    for launcher in (row[0], *row[2:]):
        launcher.kernel.set_arg(0, tensor._memory.buffer)
    with pytest.raises(cl.Error, match="INVALID_KERNEL_ARGS"):
        Launchers(row, queue).launch()
    assert tensor.numpy()[0].tolist() == [1, 0, 0, 0]


def test_a_call_with_nothing_to_launch_is_recorded_once(monkeypatch):
    empty, asked, copies = acl.asarray(np.zeros((0, 13), "float32")), [], Programs.copies
    monkeypatch.setattr(Programs, "copies", lambda *given: asked.append(1) or copies(*given))
    for _ in range(6):
        acl.add(empty, empty)
    assert len(asked) == 1


@pytest.mark.slow
def test_a_preloaded_runtime_gets_them():
    code = "import acl_py as acl; print(acl.take([4, 5], [1], 0, device='Oclgrind'))"
    done = subprocess.run(["oclgrind", sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[5]\n", done.stderr
