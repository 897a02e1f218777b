"""Plain copies and multiply-adds, whose rates set the floor under every time on a GPU."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

import acl_py as acl
from benchmarks.timing import measure

_BYTES = 2**30  # far larger than any cache
_FMA_ITEMS, _FMA_STEPS, _FMA_CHAINS = 2**21, 4096, 8


@functools.cache
def _program(context: cl.Context) -> cl.Program:
    program = cl.Program(context, Path(__file__).with_name("floor.cl").read_text())
    with warnings.catch_warnings():
        # NVIDIA's compiler logs text even when it succeeds.
        warnings.simplefilter("ignore", cl.CompilerWarning)
        program.build([f"-DSTEPS={_FMA_STEPS}"])
    return program


def copier(device: acl.Device, dst: Any, src: Any, size: int) -> Callable[[], cl.Event]:
    """A bare, typed pyopencl launch that copies `size` bytes between two buffers."""
    group = min(256, device.queue.device.max_work_group_size)
    kernel = cl.Kernel(_program(device.context), "copy_wide")
    kernel.set_scalar_arg_dtypes([None, None, np.dtype(np.uint64)])
    items = (size // 16 // group + 1) * group
    return functools.partial(kernel, device.queue, (items,), (group,), dst, src, size)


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
    largest = 1 << (device.queue.device.max_mem_alloc_size.bit_length() - 1)
    size = min(_BYTES, largest)
    dst, src = buffers(device, size)
    ways = [lambda: cl.enqueue_copy(device.queue, dst, src), copier(device, dst, src, size)]
    return 2 * size / min(map(time_launch, ways))


@functools.cache
def fma_rate(device: acl.Device) -> float:
    """Fused multiply-adds of float32 in a second."""
    kernel = cl.Kernel(_program(device.context), "fma_loop")
    arguments = (buffers(device, 4 * _FMA_ITEMS)[0], np.float32(0.999), np.float32(1))
    seconds = time_launch(lambda: kernel(device.queue, (_FMA_ITEMS,), None, *arguments))
    return _FMA_ITEMS * _FMA_STEPS * _FMA_CHAINS / seconds
