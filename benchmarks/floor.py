"""Plain copies on the device, whose rate sets the floor under every time."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

import acl_py as acl
from benchmarks.timing import measure

# Far larger than any cache.
_CPU_BYTES, _GPU_BYTES = 2**28, 2**30


@functools.cache
def _program(context: cl.Context) -> cl.Program:
    program = cl.Program(context, Path(__file__).with_name("copy.cl").read_text())
    with warnings.catch_warnings():
        # NVIDIA's compiler logs text even when it succeeds.
        warnings.simplefilter("ignore", cl.CompilerWarning)
        program.build()
    return program


def _launcher(
    device: acl.Device, name: str, items: int, group: int, *arguments: Any
) -> Callable[[], cl.Event]:
    kernel = cl.Kernel(_program(device.context), name)
    kernel.set_scalar_arg_dtypes([None, None, np.dtype(np.uint64)])
    return functools.partial(kernel, device.queue, (items,), (group,), *arguments)


def copier(device: acl.Device, dst: Any, src: Any, size: int) -> Callable[[], cl.Event]:
    """A bare, typed pyopencl launch that copies `size` bytes between two buffers."""
    group = min(256, device.queue.device.max_work_group_size)
    return _launcher(device, "copy_wide", (size // 16 // group + 1) * group, group, dst, src, size)


def buffers(device: acl.Device, size: int) -> list[cl.Buffer]:
    """Two buffers, written once so that their pages exist."""
    pair = [cl.Buffer(device.context, cl.mem_flags.READ_WRITE, size) for _ in range(2)]
    for buffer in pair:
        cl.enqueue_fill_buffer(device.queue, buffer, np.ones(1, np.uint32), 0, size).wait()
    return pair


def time_launch(launch: Callable[[], cl.Event]) -> float:
    launch().wait()
    return measure(launch, cl.Event.wait)


def copy_rate(device: acl.Device) -> float:
    """Bytes read plus bytes written in a second, by the fastest way to copy."""
    on_cpu = device.kind == "cpu"
    largest = 1 << (device.queue.device.max_mem_alloc_size.bit_length() - 1)
    size = min(_CPU_BYTES if on_cpu else _GPU_BYTES, largest)
    dst, src = buffers(device, size)
    ways = [lambda: cl.enqueue_copy(device.queue, dst, src), copier(device, dst, src, size)]
    if on_cpu:
        ways.append(_launcher(device, "copy_loop", 256, 1, dst, src, size))
    return 2 * size / min(map(time_launch, ways))
