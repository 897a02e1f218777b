"""`Queue`: an in-order queue with its scratch pool, and the ordering of work on it."""

import atexit
import sys
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acl_py.runtime.backlog import (
    LAUNCH_BYTES,
    STRETCH_BYTES,
    Backlog,
    catch_up,
    submit,
)
from acl_py.runtime.commands import AFFINITY_BYTES
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.executable import Enqueuable
from acl_py.runtime.memory import Memory, finished
from acl_py.runtime.opencl import cl, process
from acl_py.runtime.programs import Programs
from acl_py.runtime.spares import SPARE_BYTES, OwnMemory, Spares
from acl_py.validate.device_rules import DeviceInfo

_IDLE_SCRATCH_SHARE = 16  # a pool keeps at most this fraction of the device's memory unused
_GPU_SPARE_SHARE = 128  # of its memory: freeing a buffer there stalls the host
_KEPT_SCRATCH_BYTES = 2**24  # up to this much stays with a call, in case it is repeated

_QUEUES: "weakref.WeakSet[Queue]" = weakref.WeakSet()
# A kernel's arguments keep no host memory alive, so borrowed buffers wait here for their events.
_HELD: "dict[Queue, deque[tuple[cl.Event, Memory]]]" = {}
_HOLDING = threading.RLock()


class _Scratch(NamedTuple):
    """The scratch buffers of one call of an executable, and a name for them with its operands."""

    executable: Enqueuable
    call: object
    buffers: list[Any]
    name: object


class Queue:
    """One in-order queue. Its pool may reuse a block at once, because later work runs later."""

    def __init__(self, queue: cl.CommandQueue, info: DeviceInfo) -> None:
        from pyopencl.tools import ImmediateAllocator, MemoryPool

        self.handle, self._info = queue, info
        # A driver may hold work back until somebody waits. NVIDIA's for Linux does not, and a flush
        # would cost it a third of a launch.
        self._needs_flush = not (info.ptx and sys.platform == "linux")
        self.programs, self.backlog = Programs.of(queue), Backlog()
        # Without ALLOC_HOST_PTR, PoCL reports a failed allocation by crashing at its first use.
        host = cl.mem_flags.ALLOC_HOST_PTR if info.kind == "cpu" else 0
        # NVIDIA's driver crashes if the allocator's own command is queued behind work that has had
        # to wait for an event, so there it has a queue to itself.
        self._idle = cl.CommandQueue(queue.context, queue.device) if info.ptx else None
        self._allocator = ImmediateAllocator(self._idle or queue, cl.mem_flags.READ_WRITE | host)
        self._pool = MemoryPool(self._allocator)
        spare = max(SPARE_BYTES, info.global_memory // _GPU_SPARE_SHARE * (info.kind == "gpu"))
        self.spares = Spares(0 if info.simulator else spare)  # it tracks what is unwritten
        self._latest_scratch: _Scratch | None = None
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self._affinity = cl.Buffer(queue.context, flags, hostbuf=np.zeros(AFFINITY_BYTES, np.uint8))
        _QUEUES.add(self)

    def allocate(self, nbytes: int) -> Memory:
        """A buffer of its own for a tensor."""
        process.enter()
        if _HELD:
            _release_finished()
        if spare := self.spares.take(nbytes):
            self.backlog.nbytes += nbytes
            return OwnMemory(spare[0], nbytes, self, spare[1])
        if nbytes > self._info.max_buffer:
            raise MemoryError(
                f"{nbytes:,} bytes is more than the largest buffer of {self._info.name}, "
                f"{self._info.max_buffer:,} bytes"
            )
        if not nbytes:
            return Memory(None)
        with self.programs.launching:
            buffer = self._obtain(self._allocator, nbytes)
            self.backlog.nbytes += nbytes
            # The allocator may have enqueued a command to discard the contents. That comes first.
            return OwnMemory(buffer, nbytes, self, cl.enqueue_marker(self.handle))

    def run(
        self,
        executable: Enqueuable,
        memories: Sequence[Memory],
        call: object,
        wait_for: Sequence[cl.Event] = (),
        *,
        result: np.ndarray[Any, Any] | None = None,
    ) -> cl.Event:
        """Enqueue the steps, on the operands' `memories`.

        `call` is an object that is only ever passed with these memories.
        With `result`, the first scratch buffer is then copied into it.
        """
        process.enter()
        process.accesses += 1
        queue, first_written = self.handle, len(memories) - executable.outputs
        with self.programs.launching:
            # All allocation comes first, so that a failure leaves dst untouched.
            buffers, is_shared = [], False
            for memory in memories:
                buffers.append(memory.buffer)
                if memory.sole_user is not self:
                    is_shared = True
            if executable.scratch:
                buffers[len(memories) :], call = self._scratch_of(executable, call)
            buffers.append(self._affinity)
            if is_shared or wait_for:
                event = self._run_in_order(executable, memories, buffers, [*wait_for], call)
            else:  # nothing else can be using them, so this is all that `Memory.record` would do
                event = executable.enqueue(queue, buffers, [], call)
                for memory in memories:
                    memory.last_use[self] = event
                for memory in memories[first_written:]:
                    memory.last_write = self, event
            if result is not None:
                event = cl.enqueue_copy(queue, result, buffers[len(memories)], is_blocking=False)
            if self._needs_flush:
                queue.flush()
            if executable.scratch:
                del buffers
                self._trim_pool()
            backlog = self.backlog
            backlog.nbytes += LAUNCH_BYTES
            earlier = backlog.cut(event) if backlog.nbytes >= STRETCH_BYTES else None
        if is_shared and any(each.exported and each.exported() is not None for each in memories):
            earlier = event  # the host may read or write that memory as soon as this returns
        if earlier is not None:
            catch_up(earlier)
        if _HELD:
            _release_finished()
        return event

    def read(self, memory: Memory, start: int, into: np.ndarray[Any, Any]) -> None:
        """Wait for all work that writes `memory`, then copy bytes from `start` to the host."""
        process.enter()
        process.accesses += 1
        with self.programs.launching:
            waits = memory.hazards(self, writing=False)
            waits += [memory.last_write[1]] if memory.last_write else []
        if waits:
            submit(waits)
            try:
                cl.wait_for_events(waits)  # a failed kernel shows here, and not always in a read
            except cl.Error as error:
                raise DeviceError(f"work that writes this tensor failed: {error}") from error
        if into.size:
            source = self._readable_copy(memory, []) if memory.write_only else memory.buffer
            self._transfer(into, source, src_offset=start)
        _release_finished()

    def write(self, memory: Memory, image: np.ndarray[Any, Any]) -> None:
        """Fill a new buffer from the host."""
        self._transfer(memory.buffer, image)

    def _run_in_order(
        self,
        executable: Enqueuable,
        memories: Sequence[Memory],
        buffers: list[Any],
        waits: list[cl.Event],
        call: object,
    ) -> cl.Event:
        """After whatever other queues and libraries are doing with these memories."""
        written, write_only = memories[len(memories) - executable.outputs :], False
        for memory in memories:
            if memory.events or len(memory.last_use) > (self in memory.last_use):
                waits += memory.hazards(self, writing=memory in written)
            write_only |= memory.write_only
        if waits:
            submit(waits)
        if write_only:
            event = self._run_in_copies(executable, memories, written, buffers, waits)
        else:
            event = executable.enqueue(self.handle, buffers, waits, call)
        for memory in memories:
            memory.record(self, event, writing=memory in written)
            if memory.borrowed:
                self._hold(event, memory)
        return event

    def _run_in_copies(
        self,
        executable: Enqueuable,
        memories: Sequence[Memory],
        written: Sequence[Memory],
        buffers: list[Any],
        waits: list[cl.Event],
    ) -> cl.Event:
        """A kernel that reads a write-only buffer is undefined, but copying one is allowed."""
        copies = {m: self._readable_copy(m, waits) for m in memories if m.write_only}
        buffers[: len(memories)] = [copies.get(memory, memory.buffer) for memory in memories]
        event = executable.enqueue(self.handle, buffers, waits, object())
        for memory in copies.keys() & written:
            event = cl.enqueue_copy(self.handle, memory.buffer, copies[memory])
        return event

    def _readable_copy(self, memory: Memory, waits: list[cl.Event]) -> Any:
        with self.programs.launching:
            copy = self._obtain(self._allocator, memory.buffer.size)
            cl.enqueue_copy(self.handle, copy, memory.buffer, wait_for=waits)
            self.backlog.nbytes += copy.size
        return copy

    def _transfer(self, to: Any, source: Any, **offsets: Any) -> None:
        # NVIDIA's driver crashed when several threads made blocking copies on one queue.
        with self.programs.launching:
            event = cl.enqueue_copy(self.handle, to, source, is_blocking=False, **offsets)
        event.wait()

    def _scratch_of(self, executable: Enqueuable, call: object) -> tuple[list[Any], object]:
        scratch = self._latest_scratch
        if scratch is None or scratch.executable is not executable:
            scratch = self._latest_scratch = None  # back to the pool, which may reuse them at once
            buffers = [*map(self._scratch, executable.scratch)]
        elif scratch.call is call:
            return scratch.buffers, scratch.name
        else:
            buffers = scratch.buffers
        scratch = _Scratch(executable, call, buffers, object())
        if sum(executable.scratch) <= _KEPT_SCRATCH_BYTES:
            self._latest_scratch = scratch
        return buffers, scratch.name

    def _scratch(self, nbytes: int) -> Any:
        # A pool rounds sizes up, which could pass the limit, or hide an overrun from a simulator.
        exact = self._info.simulator or 2 * nbytes > self._info.max_buffer
        self.backlog.nbytes += exact * nbytes
        return self._obtain(self._allocator if exact else self._pool, nbytes)

    def _trim_pool(self) -> None:
        if self._pool.managed_bytes > self._info.global_memory // _IDLE_SCRATCH_SHARE:
            self.backlog.nbytes += self._pool.managed_bytes
            self._pool.free_held()

    def _obtain(self, allocator: Any, nbytes: int) -> Any:
        for last_try in (False, True):
            try:
                buffer = allocator(nbytes)
                if self._idle:
                    self._idle.finish()
                return buffer
            except cl.Error as error:
                if last_try:
                    raise MemoryError(
                        f"{self._info.name} could not allocate {nbytes:,} bytes: {error}"
                    ) from error
                with self.programs.launching:
                    self._latest_scratch = None
                    self.spares.clear()
                    self._pool.free_held()

    def _hold(self, event: cl.Event, memory: Memory) -> None:
        with _HOLDING:
            _HELD.setdefault(self, deque()).append((event, memory))


def _release_finished() -> None:
    with _HOLDING:
        for queue, held in list(_HELD.items()):
            while held and finished(held[0][0]):
                held.popleft()
            if not held:
                del _HELD[queue]


@atexit.register
def _drain() -> None:
    """Finish queued work, which would otherwise run on while its memory and driver are unloaded."""
    if not process.forked:
        for queue in list(_QUEUES):
            queue.handle.finish()
