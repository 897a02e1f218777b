"""Tensors over NumPy's own memory, for a device that is the host's CPU."""

import functools
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.runtime.device import Device
from acl_py.runtime.memory import VECTOR_ALIGNMENT, Memory
from acl_py.runtime.opencl import cl, process
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo


def borrow(
    array: NDArray[Any], device: Device, earlier: Iterable[Tensor], *, writable: bool = False
) -> Tensor | None:
    """The array's memory as a Tensor, or None if the device needs a copy.

    The array must be left alone until `settle` has returned. OpenCL leaves buffers over the same
    host memory undefined, so an array that meets an `earlier` one shares its buffer or is copied.
    """
    if device.kind != "cpu" or not (array.size and array.dtype.isnative and array.flags.aligned):
        return None
    if any(stride % array.itemsize for stride in array.strides):
        return None
    info, nbytes = _described(array.shape, array.dtype, array.strides)
    if nbytes > device.info.max_buffer:
        return None
    process.enter()
    lowest = array.ctypes.data - info.offset * array.itemsize
    for memory in (tensor._memory for tensor in earlier):
        before, size = lowest - memory.base, memory.buffer.size
        if -nbytes < before < size:
            skipped, misfit = divmod(before, array.itemsize)
            if before < 0 or before + nbytes > size or misfit or (writable and memory.read_only):
                return None
            return Tensor._over(info.replace(offset=info.offset + skipped), device, memory)
    interface = {"data": (lowest, not writable), "shape": (nbytes,), "typestr": "|u1", "version": 3}
    span = np.asarray(SimpleNamespace(__array_interface__=interface, owner=array))
    access = cl.mem_flags.READ_WRITE if writable else cl.mem_flags.READ_ONLY
    buffer = cl.Buffer(device.context, access | cl.mem_flags.USE_HOST_PTR, hostbuf=span)
    return Tensor._over(info, device, Memory(buffer, events=[]))


def settle(tensor: Tensor) -> None:
    """Wait until the device has finished with a borrowed array, and its writes show there."""
    memory = tensor._memory
    if memory.last_use:
        cl.wait_for_events(list(memory.last_use.values()))
    if memory.last_write:  # OpenCL lets a driver work in a copy until the buffer is mapped
        queue, buffer, read = tensor.device.queue, memory.buffer, cl.map_flags.READ
        mapping: Any = cl.enqueue_map_buffer(queue, buffer, read, 0, (buffer.size,), np.dtype("u1"))
        mapping[0].base.release(queue).wait()


def aligned_empty(info: TensorInfo) -> NDArray[Any]:
    """A row-major array that begins where a driver's own buffer would."""
    nbytes = info.size * info.dtype.itemsize
    room = np.empty(nbytes + VECTOR_ALIGNMENT, np.uint8)
    return np.ndarray(info.sizes, info.dtype, room, -room.ctypes.data % VECTOR_ALIGNMENT)


@functools.lru_cache(maxsize=256)
def _described(
    shape: tuple[int, ...], dtype: Any, strides: tuple[int, ...]
) -> tuple[TensorInfo, int]:
    """The array counted from its lowest address, and the bytes from there to its highest."""
    info = TensorInfo.of(SimpleNamespace(shape=shape, dtype=dtype, strides=strides))
    return info, info.region.bounds()[1] * info.dtype.itemsize
