"""Errors over the float32 inputs, against the device's own float64 functions."""

import functools
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl

import acl_py as acl
from benchmarks.ulps.functions import FUNCTIONS, ours

EVERY_INPUT = 2**32
_CHUNK, _ITEMS = 2**26, 2**18


def sweep(name: str, count: int, device: acl.Device) -> tuple[float, float]:
    """The largest error and its input, among `count` bit patterns that are evenly spread."""
    queue, program = device.queue, _program(device.context)
    size, items = min(count, _CHUNK), _ITEMS if device.kind != "cpu" else 256
    info = acl.TensorInfo((size,), "float32")
    inputs, results = acl.Tensor.empty(info, device=device), acl.Tensor.empty(info, device=device)
    worst = acl.Tensor.from_numpy(np.zeros((items, 2)), device=device)
    buffers: list[Any] = [tensor.to_pyopencl().base_data for tensor in (worst, inputs, results)]
    fill, compare = cl.Kernel(program, "fill"), cl.Kernel(program, "compare")
    step, number = (EVERY_INPUT // count - 1) | 1, np.int32(list(FUNCTIONS).index(name))
    for first in range(0, count, size):
        fill(queue, (size,), None, buffers[1], np.uint32(first), np.uint32(step))
        ours(name)(inputs, out=results)
        compare(queue, (items,), None, *buffers, np.uint32(min(size, count - first)), number).wait()
    found = worst.numpy()
    error, x = found[found[:, 0].argmax()].tolist()
    return error, x


@functools.cache
def _program(context: cl.Context) -> cl.Program:
    cases = [f"case {at}: return {f.in_c};" for at, f in enumerate(FUNCTIONS.values()) if f.in_c]
    source = Path(__file__).with_name("sweep.cl").read_text()
    program = cl.Program(context, f"#define TRUTHS {' '.join(cases)}\n{source}")
    with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
        program.build()
    return program
