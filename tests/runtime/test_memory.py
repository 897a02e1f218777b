"""Memory follows what is live, and buffers are used only as OpenCL allows."""

import itertools

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import acl_py as acl
from acl_py import Tensor
from tests.processes import on_cpu, python

COMPLETE = cl.command_execution_status.COMPLETE
FLAGS = cl.mem_flags

# Each has queued over 600 MB, or 60,000 launches, by the end, and keeps 1 MB alive.
LOOPS = {
    "tensors": "for _ in range(600): t = acl.add(t, 7.0)",
    "changing sizes": "for n in range(600): u = acl.add(t[n:], 7.0)",
    "pyopencl arrays": "a = t.to_pyopencl()\nfor _ in range(600): a = acl.add(a, 7.0)",
    "another queue": """
queue, kernel = cl.CommandQueue(t.device.context), acl.CopyKernel.configure(t.info, t.info)
for _ in range(600): kernel.run_op(t, t := acl.Tensor.empty(t.info), queue=queue)""",
    "launches alone": """
u, v = t[:9], acl.copy(t[:9])
for _ in range(60_000): acl.add(u, u, out=v)""",
}


@pytest.mark.slow
@pytest.mark.parametrize("loop", LOOPS)
def test_the_host_waits_for_a_device_that_is_behind(loop):
    """The device is held up for as long as the host makes progress."""
    output = python(
        f"""
import sys, threading, time, pyopencl as cl, pyopencl.array
t = acl.Tensor.from_numpy(np.zeros(2**18, "float32"))
acl.add(acl.copy(t), 7.0).numpy()
gate, launches, launch = cl.UserEvent(t.device.context), [], cl.enqueue_nd_range_kernel
cl.enqueue_barrier(t.device.queue, [gate])
cl.enqueue_nd_range_kernel = lambda *arguments: launches.append(1) or launch(*arguments)

def open_once_idle(seen=-1):
    while seen < len(launches) or not seen:
        seen = len(launches)
        time.sleep(0.3)
    print(seen)
    gate.set_status(cl.command_execution_status.COMPLETE)

threading.Thread(target=open_once_idle).start()
{LOOPS[loop]}
""",
        **on_cpu(),
    )
    assert int(output) <= (9000 if loop == "launches alone" else 40)


def test_a_long_chain_of_results_takes_little_memory():
    output = python(
        """
        import resource
        t = acl.add(acl.Tensor.from_numpy(np.zeros(2**18, "float32")), 7.0)
        t.numpy()
        before = int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
        for _ in range(1999):
            t = acl.add(t, 7.0)
        assert (t.numpy() == 14_000).all()
        print(int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize() - before)
        """,
        **on_cpu(),
    )
    assert int(output) < 100 * 2**20


def test_the_host_never_waits_for_an_event_that_only_it_can_complete():
    assert not python("""
        import pyopencl as cl
        t = acl.Tensor.from_numpy(np.ones(2**22, "int32"))
        kernel, gate = acl.CopyKernel.configure(t.info, t.info), cl.UserEvent(t.device.context)
        kernel.run_op(t, t := acl.Tensor.empty(t.info), wait_for=[gate])
        for _ in range(4):
            t = acl.copy(t)
        gate.set_status(cl.command_execution_status.COMPLETE)
        assert t.numpy().all()
    """)


def test_memory_can_be_allocated_behind_work_that_waited_for_the_host():
    assert not python("""
        import pyopencl as cl
        src, dst = (acl.Tensor.from_numpy(np.int32([n])) for n in (1, 0))
        kernel = acl.CopyKernel.configure(src.info, dst.info)
        for size in range(2**16, 2**16 + 20):
            gate = cl.UserEvent(src.device.context)
            for _ in range(100):
                kernel.run_op(src, dst, wait_for=[gate])
            gate.set_status(cl.command_execution_status.COMPLETE)
            assert acl.ones(size, "int32").numpy().all()
    """)


def test_work_is_flushed_and_so_is_the_queue_of_what_it_waits_for(monkeypatch):
    src, dst = (Tensor.from_numpy(np.int32([n])) for n in (1, 0))
    kernel, flushed, flush = acl.CopyKernel.configure(src.info, dst.info), [], cl.CommandQueue.flush
    other, gate = cl.CommandQueue(src.device.context), cl.UserEvent(src.device.context)
    monkeypatch.setattr(
        cl.CommandQueue, "flush", lambda queue: flushed.append(queue) or flush(queue)
    )
    try:
        kernel.run_op(src, dst, wait_for=[cl.enqueue_marker(other, [gate])])
    finally:
        gate.set_status(COMPLETE)
    assert flushed == [other] + [src.device.queue] * (not src.device.info.ptx)
    assert dst.numpy() == 1


@pytest.fixture
def launched_buffers(monkeypatch):
    """The buffers of each run."""
    from acl_py.runtime.executable import Executable

    runs, enqueue = [], Executable.enqueue

    def noting(executable, queue, buffers, *rest):
        runs.append([each for each in buffers if isinstance(each, cl.Buffer)])
        return enqueue(executable, queue, buffers, *rest)

    monkeypatch.setattr(Executable, "enqueue", noting)
    return runs


@pytest.mark.parametrize(
    "keys",
    [
        (np.s_[:8], np.s_[:8], None),
        (np.s_[:8], np.s_[1:9], None),
        (np.s_[:16:2], np.s_[3:11], None),
        (np.s_[::3], np.s_[9:1:-1], np.s_[16:]),
        (np.s_[:16:2], np.s_[:16:2], np.s_[1:16:2]),
        (np.s_[2:10], np.s_[1::3], np.s_[::3]),
    ],
)
def test_no_two_buffers_of_a_launch_lie_over_the_same_host_memory(keys, launched_buffers):
    array, expected = np.arange(24, dtype="int32"), np.arange(24, dtype="int32")
    views = [[None if key is None else each[key] for key in keys] for each in (array, expected)]
    result = acl.add(*views[0][:2], out=views[0][2], device="cpu")
    assert result.tolist() == np.add(*views[1][:2], out=views[1][2]).tolist()
    assert array.tolist() == expected.tolist()
    for buffers in launched_buffers:
        hosted = {each.int_ptr: each for each in buffers if each.flags & FLAGS.USE_HOST_PTR}
        spans = [each.get_host_array((each.size,), "u1") for each in hosted.values()]
        assert spans
        assert not any(np.shares_memory(*pair) for pair in itertools.combinations(spans, 2))


@pytest.mark.parametrize("flag", [FLAGS.WRITE_ONLY, FLAGS.HOST_NO_ACCESS])
def test_a_write_only_buffer_is_only_ever_copied(flag, launched_buffers):
    device = acl.Device.default()
    buffer = cl.Buffer(device.context, flag | FLAGS.COPY_HOST_PTR, hostbuf=np.int32([1, 2, 3, 4]))
    tensor = Tensor.from_pyopencl(cl.array.Array(device.queue, 4, "i4", data=buffer))
    for _ in range(2):
        acl.scatter(tensor, [[1], [1]], 5, reduction="add", out=tensor)
    acl.add(tensor[:2], 1, out=tensor[2:])
    assert tensor.numpy().tolist() == [1, 22, 2, 23]
    assert not any(each.flags & flag for buffers in launched_buffers for each in buffers)
