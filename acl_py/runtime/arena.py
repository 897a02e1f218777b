"""`Arena`: device memory that is used again and again, for work on the device's own queue."""

import contextlib
import threading
import weakref
from collections.abc import Iterator, Mapping
from typing import Protocol

from acl_py.runtime.backlog import catch_up
from acl_py.runtime.device import Device
from acl_py.runtime.memory import Memory
from acl_py.runtime.opencl import cl


class Tenant(Protocol):
    def release(self) -> None:
        """Let go of the arena's buffers, some of which are about to be replaced."""


class Arena:
    """Buffers by name. Each grows to the most that any tenant asks for, and they take turns."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.buffers: dict[object, Memory] = {}
        self._tenants = weakref.WeakSet[Tenant]()
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def reserved(self, sizes: Mapping[object, int], tenant: Tenant) -> Iterator[None]:
        """The tenant's turn to enqueue work. The queue is in order, so nobody waits for it."""
        with self._lock:
            if tenant not in self._tenants:
                self._grow(sizes)
                self._tenants.add(tenant)
            yield

    def _grow(self, sizes: Mapping[object, int]) -> None:
        held = {name: memory.buffer.size for name, memory in self.buffers.items()}
        if not (larger := {name: size for name, size in sizes.items() if size > held.get(name, 0)}):
            return
        if (total := sum((held | larger).values())) > (most := self.device.info.global_memory):
            raise MemoryError(f"{total:,} bytes are needed, and {self.device.name} has {most:,}")
        while self._tenants:
            self._tenants.pop().release()
        self.buffers = {name: each for name, each in self.buffers.items() if name not in larger}
        catch_up(cl.enqueue_marker(self.device.queue))  # only then is the old memory free
        for name, size in larger.items():
            self.buffers[name] = self.device._queue.allocate(size)
