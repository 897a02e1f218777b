"""`Spares`: the buffers of dropped tensors. A new one costs several times as much as a launch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.runtime.memory import Memory

if TYPE_CHECKING:
    from acl_py.runtime.queue import Queue

SPARE_BYTES = 64 * 2**20


class Spares:
    """One queue's, by size. It may reuse them at once, because later work runs later.

    A finaliser can run in any thread at any time, so `give` takes no lock and reads no global.
    """

    _MOST = 32  # buffers, so that sizes which never come again do not pile up

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.clear()

    def clear(self) -> None:
        self._by_size: dict[int, list[tuple[Any, Any]]] = {}
        self._nbytes = self._count = 0

    def give(self, nbytes: int, buffer: Any, last_use: Any) -> None:
        if nbytes <= self._limit:
            if self._nbytes + nbytes > self._limit or self._count >= self._MOST:
                self.clear()
            self._nbytes += nbytes
            self._count += 1
            self._by_size.setdefault(nbytes, []).append((buffer, last_use))

    def take(self, nbytes: int) -> tuple[Any, Any] | None:
        """A buffer, and the event of its last use."""
        try:
            spare = self._by_size[nbytes].pop()
        except LookupError:
            return None
        self._nbytes -= nbytes
        self._count -= 1
        return spare


class OwnMemory(Memory):
    """Memory that becomes a spare, unless another queue or library may still be using it."""

    def __init__(self, buffer: Any, nbytes: int, queue: Queue, last_use: Any) -> None:
        Memory.__init__(self, buffer)
        self._nbytes, self.last_use[queue] = nbytes, last_use
        self._queue = self.sole_user = queue

    def __del__(self) -> None:
        if (queue := self._queue) is self.sole_user:
            queue.spares.give(self._nbytes, self.buffer, self.last_use[queue])
