"""`Lane`: an in-order queue with its scratch pool, and the code that enqueues on it."""

import atexit
import threading
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from acl_py.runtime.errors import DeviceError
from acl_py.runtime.memory import Memory, finished
from acl_py.runtime.opencl import cl, process
from acl_py.runtime.plan import SEATS_BYTES, Buffer, Commands, LocalMemory
from acl_py.runtime.programs import Programs
from acl_py.validate.device_rules import DeviceInfo

_IDLE_SCRATCH_SHARE = 16  # a pool keeps at most this fraction of the device's memory unused
_KEPT_SCRATCH_BYTES = 2**24  # up to this much stays with a call, in case it is repeated

_LANES: "weakref.WeakSet[Lane]" = weakref.WeakSet()
# A kernel's arguments keep no host memory alive, so borrowed buffers wait here for their events.
_HELD: "dict[Lane, deque[tuple[cl.Event, Memory]]]" = {}
_HOLDING = threading.RLock()
_UNSET = (None, None, None)


class Executable:
    """`Commands` with their kernels compiled, so that a run only fills in the buffers."""

    def __init__(self, commands: Commands, programs: Programs) -> None:
        self.scratch, self._set_by = commands.scratch, programs.set_by
        self.steps: list[tuple[Any, ...]] = []
        for step in commands.steps:
            given = step.arguments
            fixed = [cl.LocalMemory(a.nbytes) if isinstance(a, LocalMemory) else a for a in given]
            holes = [(at, a.number) for at, a in enumerate(given) if isinstance(a, Buffer)]
            kernel = programs.kernel(step)
            self.steps.append((kernel, step.global_size, step.local_size, fixed, holes))

    def enqueue(
        self, queue: cl.CommandQueue, buffers: list[Any], waits: list[cl.Event], call: object
    ) -> cl.Event:
        """Enqueue the steps in order. The caller holds `Programs.launching`.

        `buffers` ends with the queue's seats. `call` is only ever passed with these others.
        """
        try:
            event, set_by, seats = None, self._set_by, buffers[-1]
            for step in self.steps:
                kernel, size, local_size, fixed, holes = step
                wait_for = waits if waits and event is None else None
                # Setting arguments costs as much as the launch, and a kernel remembers them.
                last_step, last_call, last_seats = set_by.get(id(kernel), _UNSET)
                if last_step is not step or last_call is not call or last_seats is not seats:
                    arguments = fixed.copy()
                    for at, number in holes:
                        arguments[at] = buffers[number]
                    set_by[id(kernel)] = _UNSET
                    kernel.set_args(*arguments)
                    set_by[id(kernel)] = step, call, seats
                event = cl.enqueue_nd_range_kernel(queue, kernel, size, local_size, None, wait_for)
            return event or cl.enqueue_marker(queue, waits)
        except cl.Error as error:
            raise DeviceError(f"{queue.device.name} refused a launch: {error}") from error


class _Scratch(NamedTuple):
    """The scratch buffers of one call of an executable, and a name for them with its operands."""

    executable: Executable
    call: object
    buffers: list[Any]
    name: object


class Lane:
    """One in-order queue. Its pool may reuse a block at once, because later work runs later."""

    def __init__(self, queue: cl.CommandQueue, info: DeviceInfo) -> None:
        from pyopencl.tools import ImmediateAllocator, MemoryPool

        self.queue, self._info = queue, info
        self.programs = Programs.of(queue)
        # Without ALLOC_HOST_PTR, PoCL reports a failed allocation by crashing at its first use.
        host = cl.mem_flags.ALLOC_HOST_PTR if info.kind == "cpu" else 0
        self._allocator = ImmediateAllocator(queue, cl.mem_flags.READ_WRITE | host)
        self._pool = MemoryPool(self._allocator)
        self._latest_scratch: _Scratch | None = None
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        self._seats = cl.Buffer(queue.context, flags, hostbuf=np.zeros(SEATS_BYTES, np.uint8))
        _LANES.add(self)

    def allocate(self, nbytes: int) -> Memory:
        """A buffer of its own for a tensor."""
        process.enter()
        _release_finished()
        if nbytes > self._info.max_buffer:
            raise MemoryError(
                f"{nbytes:,} bytes is more than the largest buffer of {self._info.name}, "
                f"{self._info.max_buffer:,} bytes"
            )
        if not nbytes:
            return Memory(None)
        with self.programs.launching:
            memory = Memory(self._obtain(self._allocator, nbytes))
            # The allocator enqueues a command that discards the contents, which must come first.
            memory.record(self, cl.enqueue_marker(self.queue), writing=False)
        return memory

    def run(
        self,
        executable: Executable,
        memories: Sequence[Memory],
        call: object,
        wait_for: Sequence[cl.Event] = (),
        *,
        result: np.ndarray[Any, Any] | None = None,
    ) -> cl.Event:
        """Enqueue the steps, which read `memories` and write the last of them.

        `call` is an object that is only ever passed with these memories.
        With `result` they write only scratch memory, whose first buffer is copied into it.
        """
        process.enter()
        queue, written = self.queue, memories[-1] if result is None else None
        with self.programs.launching:
            # All allocation comes first, so that a failure leaves dst untouched.
            buffers, waits = [], [*wait_for]
            for memory in memories:
                buffers.append(memory.buffer)
                if memory.events or len(memory.last_use) > (self in memory.last_use):
                    waits += memory.hazards(self, writing=memory is written)
            if executable.scratch:
                buffers[len(memories) :], call = self._scratch_of(executable, call)
            buffers.append(self._seats)
            event = executable.enqueue(queue, buffers, waits, call)
            for memory in memories:
                if memory is not written and self in memory.last_use:
                    memory.last_use[self] = event  # the common case of `record`, without a call
                else:
                    memory.record(self, event, writing=memory is written)
                if memory.borrowed:
                    self._hold(event, memory)
            if result is not None:
                event = cl.enqueue_copy(queue, result, buffers[len(memories)], is_blocking=False)
            if executable.scratch:
                del buffers
                self._trim_pool()
        if _HELD:
            _release_finished()
        return event

    def read(self, memory: Memory, start: int, into: np.ndarray[Any, Any]) -> None:
        """Wait for all work that writes `memory`, then copy bytes from `start` to the host."""
        process.enter()
        with self.programs.launching:
            waits = memory.hazards(self, writing=False)
            waits += [memory.last_write[1]] if memory.last_write else []
        if waits:
            try:
                cl.wait_for_events(waits)  # a failed kernel shows here, and not always in a read
            except cl.Error as error:
                raise DeviceError(f"work that writes this tensor failed: {error}") from error
        if into.size:
            self._transfer(into, memory.buffer, src_offset=start)
        _release_finished()

    def write(self, memory: Memory, image: np.ndarray[Any, Any]) -> None:
        """Fill a new buffer from the host."""
        self._transfer(memory.buffer, image)

    def _transfer(self, to: Any, source: Any, **offsets: Any) -> None:
        # NVIDIA's driver crashed when several threads made blocking copies on one queue.
        with self.programs.launching:
            event = cl.enqueue_copy(self.queue, to, source, is_blocking=False, **offsets)
        event.wait()

    def _scratch_of(self, executable: Executable, call: object) -> tuple[list[Any], object]:
        scratch = self._latest_scratch
        if scratch is None or scratch.executable is not executable or scratch.call is not call:
            scratch = self._latest_scratch = None  # back to the pool, which may reuse them at once
            scratch = _Scratch(
                executable, call, [*map(self._scratch, executable.scratch)], object()
            )
            if sum(executable.scratch) <= _KEPT_SCRATCH_BYTES:
                self._latest_scratch = scratch
        return scratch.buffers, scratch.name

    def _scratch(self, nbytes: int) -> Any:
        # A pool rounds sizes up, which could pass the limit, or hide an overrun from a simulator.
        exact = self._info.simulator or 2 * nbytes > self._info.max_buffer
        return self._obtain(self._allocator if exact else self._pool, nbytes)

    def _trim_pool(self) -> None:
        if self._pool.managed_bytes > self._info.global_memory // _IDLE_SCRATCH_SHARE:
            self._pool.free_held()

    def _obtain(self, allocator: Any, nbytes: int) -> Any:
        for last_try in (False, True):
            try:
                return allocator(nbytes)
            except cl.Error as error:
                if last_try:
                    raise MemoryError(
                        f"{self._info.name} could not allocate {nbytes:,} bytes: {error}"
                    ) from error
                with self.programs.launching:
                    self._latest_scratch = None
                    self._pool.free_held()

    def _hold(self, event: cl.Event, memory: Memory) -> None:
        with _HOLDING:
            _HELD.setdefault(self, deque()).append((event, memory))


def _release_finished() -> None:
    with _HOLDING:
        for lane, held in list(_HELD.items()):
            while held and finished(held[0][0]):
                held.popleft()
            if not held:
                del _HELD[lane]


@atexit.register
def _drain() -> None:
    """Finish queued work, which would otherwise run on while its memory and driver are unloaded."""
    if not process.forked:
        for lane in list(_LANES):
            lane.queue.finish()
