"""`Executable`: commands with their kernels compiled, so that a run only fills in the buffers."""

from collections.abc import Callable
from typing import Any, Protocol

from acl_py.runtime.commands import Argument, Buffer, Commands, LocalMemory, Packed
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.launches import Launcher
from acl_py.runtime.memory import Memory
from acl_py.runtime.opencl import cl
from acl_py.runtime.programs import Programs

_UNSET = (None, None, None)


class Enqueuable(Protocol):
    """What a `Queue` runs."""

    scratch: tuple[int, ...]
    outputs: int

    def enqueue(
        self, queue: cl.CommandQueue, buffers: list[Any], waits: list[cl.Event], call: object
    ) -> cl.Event: ...


class Executable:
    """Launches that are ready to enqueue.

    Args:
        outputs: How many operands they write. Those are the last.
        pack: Gives the filled memory of a packed constant.
    """

    def __init__(
        self,
        commands: Commands,
        programs: Programs,
        outputs: int,
        pack: Callable[[Packed], Memory],
    ) -> None:
        self.scratch, self.outputs, self._set_by = commands.scratch, outputs, programs.set_by
        self._unlaunched: Programs | None = programs
        self._packed: list[Memory] = []
        self._steps: list[tuple[Launcher, list[Any], list[tuple[int, int]], object]] = []
        for step in commands.steps:
            fixed = [self._fixed(argument, pack) for argument in step.arguments]
            holes = [(at, a.number) for at, a in enumerate(fixed) if isinstance(a, Buffer)]
            launcher = Launcher(programs.kernel(step), step.global_size, step.local_size)
            name = object()  # for the kernel to remember, without keeping packed buffers alive
            self._steps.append((launcher, fixed, holes, name))

    def _fixed(self, argument: Argument, pack: Callable[[Packed], Memory]) -> object:
        if isinstance(argument, Packed):
            self._packed.append(pack(argument))
            return self._packed[-1].buffer
        return cl.LocalMemory(argument.nbytes) if isinstance(argument, LocalMemory) else argument

    def enqueue(
        self, queue: cl.CommandQueue, buffers: list[Any], waits: list[cl.Event], call: object
    ) -> cl.Event:
        """Enqueue the steps in order. The caller holds `Programs.launching`.

        `buffers` ends with the queue's affinity table. `call` is only ever passed with the others.
        """
        if self._unlaunched is not None:
            for launcher, *_ in self._steps:
                self._unlaunched.before_launching(launcher.kernel, launcher.local_size)
            self._unlaunched = None
        try:
            set_by, affinity, left = self._set_by, buffers[-1], len(self._steps)
            for launcher, fixed, holes, name in self._steps:
                kernel, left = launcher.kernel, left - 1
                # Setting arguments costs as much as the launch, and a kernel remembers them.
                last_step, last_call, last_affinity = set_by.get(id(kernel), _UNSET)
                if last_step is not name or last_call is not call or last_affinity is not affinity:
                    arguments = fixed.copy()
                    for at, number in holes:
                        arguments[at] = buffers[number]
                    set_by[id(kernel)] = _UNSET
                    kernel.set_args(*arguments)
                    set_by[id(kernel)] = name, call, affinity
                if not left:
                    return launcher.with_event(queue, waits or None)
                if waits:
                    launcher.with_event(queue, waits)
                    waits = []
                else:
                    launcher.without_event(queue)
            return cl.enqueue_marker(queue, waits)
        except cl.Error as error:
            raise DeviceError(f"{queue.device.name} refused a launch: {error}") from error
