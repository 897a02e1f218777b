"""`Device`: where tensors live and kernels run."""

from __future__ import annotations

import functools
import threading
import weakref
from typing import Literal

from acl_py.runtime import discovery
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.opencl import cl, process
from acl_py.runtime.probe import probed
from acl_py.runtime.queue import Queue
from acl_py.validate.device_rules import DeviceInfo

_OPENING = threading.RLock()
_BY_QUEUE: weakref.WeakValueDictionary[int, Device] = weakref.WeakValueDictionary()
_OTHER_QUEUES = 8  # how many queues besides its own a Device keeps a scratch pool for


class Device:
    """An OpenCL context, an in-order queue, a memory pool and a program cache.

    Get one from `default`, `find`, `all` or `from_queue`.
    """

    _info: DeviceInfo
    _queue: Queue
    _other_queues: dict[int, Queue]

    def __init__(self) -> None:
        raise TypeError("use Device.default(), Device.find(name) or Device.from_queue(queue)")

    @staticmethod
    def default() -> Device:
        """The best working device, a GPU first, unless PYOPENCL_CTX names another."""
        process.enter()
        return _default()

    @staticmethod
    def all() -> tuple[Device, ...]:
        """Every working device, best first."""
        return tuple(found for _, found in survey() if isinstance(found, Device))

    @staticmethod
    def find(name: str) -> Device:
        """The best device of a kind, "gpu" or "cpu", or whose name or driver contains `name`."""
        if not isinstance(name, str):
            raise TypeError(f'name must be "gpu", "cpu" or a part of a name, got {name!r}')
        process.enter()
        return _find(name)

    @staticmethod
    def from_queue(queue: cl.CommandQueue) -> Device:
        """The Device that enqueues on the caller's own in-order queue."""
        process.enter()
        if not isinstance(queue, cl.CommandQueue):
            raise TypeError(f"queue must be a pyopencl.CommandQueue, got {type(queue).__name__}")
        with _OPENING:
            device = _BY_QUEUE.get(queue.int_ptr)
            if device is None:
                if not in_order(queue):
                    raise ValueError("the queue is out of order, and acl_py needs an in-order one")
                if problem := discovery.problem(queue.device):
                    raise DeviceError(f"{queue.device.name} is unusable: {problem}")
                device = object.__new__(Device)
                device._info = discovery.describe(queue.device)
                try:
                    device._queue, device._other_queues = Queue(queue, device._info), {}
                except cl.LogicError as error:
                    raise DeviceError(
                        f"the queue cannot be used ({error}): on Intel's runtime, keep a reference "
                        "to its Context"
                    ) from None
                device._info = probed(device._info, queue.context, queue.device)
                _BY_QUEUE[queue.int_ptr] = device
            return device

    @property
    def info(self) -> DeviceInfo:
        """The properties that device rules and the variant selector read."""
        return self._info

    @property
    def name(self) -> str:
        return self._info.name

    @property
    def driver(self) -> str:
        return self._info.driver

    @property
    def kind(self) -> Literal["gpu", "cpu", "other"]:
        return self._info.kind

    @property
    def queue(self) -> cl.CommandQueue:
        return self._queue.handle

    @property
    def context(self) -> cl.Context:
        return self._queue.handle.context

    @property
    def programs_compiled(self) -> int:
        """How many programs this process has built, or loaded, for the device."""
        return len(self._queue.programs)

    def _queue_for(self, queue: cl.CommandQueue) -> Queue:
        if queue == self._queue.handle:
            return self._queue
        with _OPENING:
            others = self._other_queues
            other = others.pop(queue.int_ptr, None) or Queue(queue, self._info)
            others[queue.int_ptr] = other  # the most recent comes last
            if len(others) > _OTHER_QUEUES:
                del others[next(iter(others))]
            return other

    def __repr__(self) -> str:
        return f"<Device {self.name!r} ({self.kind}) on {self.driver}>"

    def __reduce__(self) -> str:
        raise TypeError("a Device belongs to one process: send its name, and use Device.find")


def as_device(device: Device | str | None) -> Device:
    """What a `device=` argument stands for."""
    if device is None:
        return Device.default()
    if isinstance(device, str):
        return Device.find(device)
    if not isinstance(device, Device):
        raise TypeError(
            f"device must be a Device or a name such as 'gpu', got {type(device).__name__}; "
            "Device.from_queue(queue) wraps a pyopencl queue"
        )
    return device


def in_order(queue: cl.CommandQueue) -> bool:
    return not queue.properties & cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE


def survey() -> list[tuple[DeviceInfo, Device | str]]:
    """Each listed device, opened or with the reason that it cannot be."""
    return [(found.info, _open(found.handle)) for found in discovery.candidates()]


@functools.cache
def _default() -> Device:
    found, asked = discovery.candidates(), discovery.requested()
    if asked is not None:
        return _first(asked, "device that the environment asks for")
    return _first([each for each in found if not each.info.simulator], "OpenCL device")


@functools.lru_cache(maxsize=64)
def _find(name: str) -> Device:
    wanted, found = name.lower(), discovery.candidates()
    if wanted in ("gpu", "cpu"):
        matches = [each for each in found if each.info.kind == wanted]
    else:
        matches = [
            each
            for each in found
            if wanted in f"{each.info.name} {each.info.driver} {each.handle.version}".lower()
        ]
        matches.sort(key=lambda each: each.info.name.lower() != wanted)  # a whole name comes first
    if found and not matches:
        listed = ", ".join(f"{each.info.name} ({each.info.kind})" for each in found)
        raise DeviceError(f"no OpenCL device matches {name!r}; this machine has {listed}")
    return _first(matches, f"device that matches {name!r}")


def _first(found: list[discovery.ListedDevice], what: str) -> Device:
    reasons = []
    for candidate in found:
        opened = _open(candidate.handle)
        if isinstance(opened, Device):
            return opened
        reasons.append(f"{candidate.info.name}: {opened}")
    raise DeviceError(f"no usable {what}: {'; '.join(reasons) or discovery.INSTALL_DRIVER}")


_OPENED: dict[cl.Device, Device] = {}


def _open(handle: cl.Device) -> Device | str:
    with _OPENING:
        if handle not in _OPENED:
            if problem := discovery.problem(handle):
                return problem
            try:
                context = cl.Context([handle])  # Intel's queue does not keep its context alive
                _OPENED[handle] = Device.from_queue(cl.CommandQueue(context))
            except cl.Error as error:
                return (
                    f"its driver would not open it ({error}): check that it is free and permitted"
                )
        return _OPENED[handle]
