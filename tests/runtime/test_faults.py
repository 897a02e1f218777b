"""Faults and limits. In each, the result is right, or the error is clear and nothing is lost."""

import gc
import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import acl_py as acl
from acl_py import Tensor
from acl_py import TensorInfo as Info
from acl_py.kernels import Program
from acl_py.kernels.core.kernel import KERNELS
from tests.processes import SCATTER, on_cpu, python


def summing(seed, count=3000):
    random = np.random.default_rng(seed)
    arrays = random.random(count, "float32"), random.integers(0, 50, (count, 1), "int32")
    return *arrays, np.zeros(50, "float32")


def sorting_adder():
    """A kernel of many launches and scratch buffers, so that interleaving would show."""
    infos = Info((None,), "F32"), Info((None, 1), "S32"), Info((50,), "F32")
    return acl.ScatterKernel.configure(*infos, reduction="add").with_variant("sort")


def test_threads_share_a_kernel_on_one_queue_or_several():
    kernel = sorting_adder()

    def work(seed):
        arrays = summing(seed, 1000 + seed)
        tensors = [Tensor.from_numpy(array) for array in arrays]
        kernel.run_op(*tensors, queue=cl.CommandQueue(kernel.device.context) if seed % 2 else None)
        return np.array_equal(tensors[2].numpy(), kernel.reference(*arrays, reduction="add"))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(6) as pool:
            assert all(pool.map(work, range(48)))
    finally:
        sys.setswitchinterval(interval)


def test_threads_make_each_kernel_once_and_one_at_a_time(monkeypatch):
    context = cl.Context([acl.Device.default().queue.device])
    device, events, make = acl.Device.from_queue(cl.CommandQueue(context)), [], cl.Kernel

    def slowly(program, name):
        events.append(name)
        time.sleep(0.05)
        events.append(name)
        return make(program, name)

    def work(count):
        infos = map(Info.of, summing(0, count))
        acl.ScatterKernel.configure(*infos, reduction="add", device=device).with_variant("sort")

    monkeypatch.setattr(
        "acl_py.runtime.programs.cl", SimpleNamespace(**vars(cl) | {"Kernel": slowly})
    )
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(100, 104)))
    assert "make_pairs" in events
    assert events[::2] == events[1::2] == list(dict.fromkeys(events))


def test_work_on_a_second_queue_stays_in_order_with_the_first():
    kernel, arrays = sorting_adder(), summing(0)
    tensors, expected = [Tensor.from_numpy(array) for array in arrays], arrays[2]
    second, gate = cl.CommandQueue(kernel.device.context), cl.UserEvent(kernel.device.context)
    kernel.run_op(*tensors, queue=second, wait_for=[gate])
    others = summing(1)
    kernel.run_op(*map(Tensor.from_numpy, others[:2]), tensors[2])
    gate.set_status(cl.command_execution_status.COMPLETE)
    for updates, indices, _ in (arrays, others):
        expected = kernel.reference(updates, indices, expected, reduction="add")
    np.testing.assert_array_equal(tensors[2].numpy(), expected)


def test_tensors_dropped_while_work_is_queued():
    kernel, (updates, indices, zeros) = sorting_adder(), summing(0, 100_000)
    device, dst = kernel.device, Tensor.from_numpy(zeros)
    buffer = cl.Buffer(device.context, cl.mem_flags.USE_HOST_PTR, hostbuf=updates.copy())
    borrowed = Tensor.from_pyopencl(cl.array.Array(device.queue, updates.shape, "f4", data=buffer))
    owned, gate = Tensor.from_numpy(indices), cl.UserEvent(device.context)
    kernel.run_op(borrowed, owned, dst, wait_for=[gate])
    del buffer, borrowed, owned
    gc.collect()
    litter = [np.full_like(updates, np.nan) for _ in range(8)]  # takes over whatever was freed
    gate.set_status(cl.command_execution_status.COMPLETE)
    expected = kernel.reference(updates, indices, zeros, reduction="add")
    np.testing.assert_array_equal(dst.numpy(), expected)
    del litter


def test_exit_with_work_in_flight():
    assert not python("""
        import pyopencl as cl, pyopencl.array
        device, count = acl.Device.default(), 2**22
        buffer = cl.Buffer(device.context, cl.mem_flags.USE_HOST_PTR, hostbuf=np.ones(count, "f4"))
        updates = cl.array.Array(device.queue, count, "f4", data=buffer)
        indices, dst = map(acl.Tensor.from_numpy, (np.zeros((count, 1), "i4"), np.zeros(9, "f4")))
        for _ in range(10):
            acl.scatter(dst, indices, updates, reduction="add", bounds="skip", out=dst)
        del buffer, updates
    """)


def test_use_after_fork_names_spawn():
    output = python(f"""
        import os, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        {SCATTER}
        tensor = acl.Tensor.from_numpy(np.zeros(3, "int32"))
        if os.fork() == 0:
            for use in (acl.Device.default, tensor.numpy, lambda: acl.scatter(tensor, [[1]], 5)):
                try:
                    use()
                except acl.DeviceError as error:
                    print(error, flush=True)
            os._exit(0)
        os.wait()
        {SCATTER}
    """)
    assert output.count('get_context("spawn")') == 3


@pytest.mark.slow
def test_a_tensor_over_4_gib():
    size = 2**32 + 64
    dst, last = Tensor.empty(Info((size,), "uint8")), size - 1
    updates, indices = map(
        Tensor.from_numpy, (np.uint8([5, 7, 9]), np.array([[last], [63], [last]]))
    )
    kernel = acl.ScatterKernel.configure(updates.info, indices.info, dst.info, reduction="add")
    for variant in kernel.explain().capable:
        acl.scatter(dst, [[63], [last]], 0, out=dst)
        kernel.with_variant(variant).run_op(updates, indices, dst)
        assert (dst[63].numpy(), dst[last].numpy()) == (7, 14), variant


def test_too_large_a_tensor_is_refused_at_once_and_a_failed_allocation_loses_nothing():
    output = python(
        f"""
        import resource
        {SCATTER}
        kept = acl.Tensor.from_numpy(np.arange(3))
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, -1))
        limit = acl.Device.default().info.max_buffer
        huge = np.broadcast_to(np.uint8(0), (limit + 1,))
        for attempt in (
            lambda: acl.Tensor.empty(acl.TensorInfo(huge.shape, "uint8")),
            lambda: acl.Tensor.from_numpy(huge),
            lambda: acl.scatter(huge, [[0]], 1),
            lambda: acl.Tensor.empty(acl.TensorInfo((2**30,), "uint8")),
        ):
            try:
                attempt()
            except (MemoryError, acl.ValidationError) as error:
                print(str(error).splitlines()[0])
        assert kept.numpy().tolist() == [0, 1, 2]
        {SCATTER}
        """,
        **on_cpu(),
    ).splitlines()
    assert ["largest buffer" in line for line in output] == [True, True, True, False]
    assert "could not allocate 1,073,741,824 bytes" in output[3]


def test_validating_imports_no_opencl():
    assert not python("""
        import sys
        assert "acl_py.kernels" not in sys.modules
        from acl_py.kernels.core.kernel import KERNELS
        assert len(KERNELS) == sum(name.endswith("Kernel") for name in acl.__all__)
        assert all(kind.cases.example.validate() for kind in KERNELS.values())
        assert "pyopencl" not in sys.modules
    """)


@pytest.mark.long
def test_100_000_calls_with_changing_shapes_leave_memory_flat():
    output = python("""
        whole = [acl.Tensor.from_numpy(np.zeros(*args)) for args in ((999, "f4"), ((999, 1), "i4"))]
        for call in range(100_000):
            # Mostly a few shapes, and every tenth call one that no cache has seen.
            count, size = (call % 7, 9) if call % 10 else (1 + call % 997, 10 + call // 10)
            dst = acl.Tensor.empty(acl.TensorInfo((size,), "float32"))
            acl.scatter(dst, whole[1][:count], whole[0][:count], zero_init=True, out=dst)
            if call in (19_999, 99_999):
                dst.numpy()
                print(open("/proc/self/statm").read().split()[1])
    """)
    early, late = (int(pages) * resource.getpagesize() for pages in output.split())
    assert late - early < 4 * 2**20


@pytest.mark.parametrize("op", sorted(KERNELS))
def test_no_text_of_a_users_reaches_the_compiler(op):
    kind, attack = KERNELS[op], "add -DX=1 */ #include </etc/passwd>"
    for name in (*kind.config_type.schema().attributes, "profile"):
        with pytest.raises(acl.ValidationError):
            kind.from_config(kind.cases.example.replace(**{name: attack}))
    job = kind.from_config(kind.cases.example)._dispatcher.configured._job
    with pytest.raises(ValueError, match="one word"):
        Program(Path("any.cl"), lambda job: {"OPERATION": attack}).build(job)
