"""`Recording`: the launches of many kernels, on buffers that are mostly the same at every run."""

from collections.abc import Sequence
from typing import Any

from acl_py.runtime.backlog import LAUNCH_BYTES
from acl_py.runtime.commands import Buffer
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.executable import Executable
from acl_py.runtime.launches import Launcher, Launchers
from acl_py.runtime.memory import Memory
from acl_py.runtime.opencl import cl
from acl_py.runtime.queue import Queue


class Recording:
    """From its second run on, each launch has a kernel object that keeps its arguments.

    Args:
        calls: Each executable, with its operands and then its scratch buffers. A `Buffer` is one of
            a run's operands. A `Memory` must be used on this queue alone.
        outputs: How many of a run's operands are written. Those are the last.
        scratch: The sizes of buffers from the queue's pool, which are numbered after the operands.
    """

    def __init__(
        self,
        queue: Queue,
        calls: Sequence[tuple[Executable, Sequence[Memory | Buffer]]],
        outputs: int,
        scratch: tuple[int, ...] = (),
    ) -> None:
        self.scratch = scratch
        self._queue, self.outputs, self._has_run = queue, outputs, False
        self._calls = [
            (work, [each if isinstance(each, Buffer) else each.buffer for each in buffers])
            for work, buffers in calls
        ]
        self._kept = calls  # or their buffers would become spares
        self._launches: Launchers | None = None
        self._holes: list[tuple[Any, int, int]] = []
        self._filled_by: object = None

    def run(self, memories: Sequence[Memory], call: object = None) -> None:
        """`call`, if given, is an object that is only ever passed with these memories."""
        self._queue.backlog.nbytes += LAUNCH_BYTES * len(self._calls)
        self._queue.run(self, memories, object() if call is None else call)

    def enqueue(
        self, queue: cl.CommandQueue, buffers: list[Any], waits: list[cl.Event], call: object
    ) -> cl.Event:
        if waits:
            cl.enqueue_barrier(queue, wait_for=waits)
        if not self._has_run:  # most sizes come only once, and new kernel objects take time
            for work, own in self._calls:
                filled = [
                    buffers[each.number] if isinstance(each, Buffer) else each for each in own
                ]
                event = work.enqueue(queue, [*filled, buffers[-1]], [], object())
            self._has_run = True
            return event
        try:
            if self._launches is None:
                self._launches, self._holes = self._record(buffers[-1])
            if call is not self._filled_by:
                self._filled_by = None
                for kernel, at, number in self._holes:
                    kernel.set_arg(at, buffers[number])
                self._filled_by = call
            return self._launches.launch()
        except cl.Error as error:
            raise DeviceError(f"{queue.device.name} refused a launch: {error}") from error

    def _record(self, affinity: Any) -> tuple[Launchers, list[tuple[Any, int, int]]]:
        launches, holes = [], []
        steps = [(step, (*own, affinity)) for work, own in self._calls for step in work._steps]
        kernels = self._queue.programs.copies([step[0].kernel for step, _ in steps], self)
        for kernel, ((shared, arguments, *_), own) in zip(kernels, steps, strict=True):
            for at, given in enumerate(arguments):
                value = own[given.number] if isinstance(given, Buffer) else given
                if isinstance(value, Buffer):
                    holes.append((kernel, at, value.number))
                else:
                    kernel.set_arg(at, value)
            launches.append(Launcher(kernel, shared.size, shared.local_size))
        return Launchers(launches, self._queue.handle), holes
