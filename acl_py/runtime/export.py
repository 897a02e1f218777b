"""A Tensor's memory as the host sees it, for DLPack."""

from __future__ import annotations

import weakref
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from acl_py.runtime.backlog import submit
from acl_py.runtime.opencl import cl

if TYPE_CHECKING:
    from acl_py.runtime.tensor import Tensor

DL_CPU, DL_OPENCL = (1, 0), (4, 0)  # DLPack's device type and number


def capsule(
    tensor: Tensor, max_version: tuple[int, int] | None, dl_device: Any, copy: bool | None
) -> Any:
    """NumPy makes it, of the tensor's own memory or of a copy."""
    device = tensor.__dlpack_device__()
    if tuple(device if dl_device is None else dl_device) != DL_CPU:
        raise BufferError(
            f"a Tensor on {tensor.device.name} is exported only to the CPU: pass device='cpu' to "
            "from_dlpack, or use tensor.numpy()"
        )
    can_share = device == DL_CPU and not tensor._memory.write_only
    if copy is False and not can_share:
        raise BufferError(
            f"the host cannot read this memory on {tensor.device.name} without a copy"
        )
    array = _shared(tensor) if can_share and tensor.size else tensor.numpy()
    # NumPy 2.0 takes none of these. With `copy`, it flags the capsule as a copy.
    asked: dict[str, Any] = {"max_version": max_version, "copy": copy or not can_share or None}
    return array.__dlpack__(**{name: each for name, each in asked.items() if each is not None})


def _shared(tensor: Tensor) -> NDArray[Any]:
    """The buffer stays mapped for as long as an array over it lives."""
    memory, queue = tensor._memory, tensor.device._queue
    queue.read(memory, 0, np.empty(0))  # which reports a failed write
    if readers := [*memory.last_use.values()]:
        submit(readers)
        cl.wait_for_events(readers)
    with queue.programs.launching:
        whole: Any = memory.exported and memory.exported()
        if whole is None:
            access: Any = cl.map_flags.READ | (0 if memory.read_only else cl.map_flags.WRITE)
            size, byte = (memory.buffer.size,), np.dtype(np.uint8)
            mapped: Any = cl.enqueue_map_buffer(
                queue.handle, memory.buffer, access, 0, size, byte, is_blocking=False
            )
            memory.address = mapped[0].ctypes.data
            interface = mapped[0].__array_interface__ | {"data": (memory.address, memory.read_only)}
            owner = SimpleNamespace(__array_interface__=interface, mapped=mapped, memory=memory)
            whole = np.asarray(owner)
            memory.exported, memory.borrowed, memory.sole_user = weakref.ref(whole), True, None
    whole.base.mapped[1].wait()
    start, shape, strides, _ = tensor._region()
    return np.ndarray(shape, tensor.dtype, whole, start, strides)
