"""`Memory`: a device buffer, its place among other buffers, and the work that is using it."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.runtime.opencl import cl

if TYPE_CHECKING:
    from acl_py.runtime.queue import Queue

VECTOR_ALIGNMENT = 64  # no kernel needs more, and every driver gives its own buffers this much
_UNREADABLE = cl.mem_flags.WRITE_ONLY | cl.mem_flags.HOST_WRITE_ONLY | cl.mem_flags.HOST_NO_ACCESS


class Memory:
    """The storage that a tensor and its views share.

    Attributes:
        buffer: None if there are no bytes, since OpenCL has no empty buffer.
        space: Equal for two buffers that can hold the same bytes.
        base: The buffer's first address within `space`.
        address: Its first address on the host, if that is known.
        exported: Refers to the host array over it that DLPack's consumers hold.
        alignment: Of `base`, in bytes.
        borrowed: Whether others own the bytes, so that it must outlive the work that uses it.
        read_only: Whether its owner forbade kernels to write it.
        write_only: Whether its owner forbade kernels, or the host, to read it.
        events: The list in which pyopencl arrays over this buffer keep their unfinished work.
        last_write: The latest write by us, and where it was enqueued.
        last_use: The latest read or write by us on each queue.
        sole_user: The one queue in `last_use`, if no other library can reach the bytes either.
    """

    # As they are for a buffer of our own, which is made for each result.
    exported: Callable[[], Any] | None = None
    events: list[cl.Event] | None = None
    borrowed = read_only = write_only = False
    address: int | None = None
    base, alignment = 0, VECTOR_ALIGNMENT
    last_write: tuple[Queue, cl.Event] | None = None
    sole_user: Queue | None = None

    def __init__(self, buffer: Any, events: list[cl.Event] | None = None) -> None:
        self.buffer = buffer
        self.last_use: dict[Queue, cl.Event] = {}
        if events is None:
            self.space: object = _address(buffer)
            return
        self.events, self.borrowed = events, True
        self.read_only = _has_flag(buffer, cl.mem_flags.READ_ONLY)
        self.write_only = _has_flag(buffer, _UNREADABLE)
        self.space, self.base = _locate(buffer)
        self.address = self.base if self.space == "host" else None
        self.alignment = min(self.base & -self.base or VECTOR_ALIGNMENT, VECTOR_ALIGNMENT)

    def hazards(self, queue: Queue, *, writing: bool) -> list[cl.Event]:
        """What work on `queue` must wait for. Its own queue is in order, so needs no event."""
        earlier = self.last_use.items() if writing else filter(None, [self.last_write])
        return [*(self.events or ()), *(event for other, event in earlier if other is not queue)]

    def record(self, queue: Queue, event: cl.Event, *, writing: bool) -> None:
        """Note work that waited for `hazards`."""
        if queue not in self.last_use and self.buffer is not None:
            queue.backlog.nbytes += self.buffer.size
        if writing:
            self.last_write, self.last_use = (queue, event), {queue: event}
            if self.events is not None:
                self.events[:] = [event]
        else:
            if queue not in self.last_use:
                self.last_use = {other: e for other, e in self.last_use.items() if not finished(e)}
            self.last_use[queue] = event
        is_private = self.events is None and not self.borrowed
        self.sole_user = queue if is_private and len(self.last_use) == 1 else None


def finished(event: cl.Event) -> bool:
    """Whether the work is over. A negative status is a failure, which is over too."""
    return event.command_execution_status <= cl.command_execution_status.COMPLETE


def _address(buffer: Any) -> int | None:
    return None if buffer is None else int(buffer.int_ptr)


def _has_flag(buffer: Any, flag: int) -> bool:
    return buffer is not None and bool(buffer.get_info(cl.mem_info.FLAGS) & flag)


def _locate(buffer: Any) -> tuple[int | str | None, int]:
    if buffer is None:
        return None, 0
    parent = buffer.get_info(cl.mem_info.ASSOCIATED_MEMOBJECT)
    root, offset = (buffer, 0) if parent is None else (parent, buffer.get_info(cl.mem_info.OFFSET))
    if _has_flag(root, cl.mem_flags.USE_HOST_PTR):
        return "host", root.get_host_array((1,), np.uint8).ctypes.data + offset
    return _address(root), offset
