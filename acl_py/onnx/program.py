"""Running traced steps on a device. Importing this loads OpenCL."""

import functools
import weakref
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from acl_py.kernels import Kernel
from acl_py.onnx.lowering import Step
from acl_py.onnx.values import Storage, Value
from acl_py.runtime.device import Device
from acl_py.runtime.tensor import Tensor
from acl_py.validate import Config

_KERNELS_KEPT = 1024


class Call(NamedTuple):
    """A step with its kernel, and the buffers that nothing needs after it."""

    step: Step
    kernel: Kernel[Any]
    spent: tuple[Storage, ...]


class Stage(NamedTuple):
    """Calls, and then a value that later shapes depend on, as it was when they were traced."""

    calls: tuple[Call, ...]
    watched: Value
    expected: NDArray[Any]


class Program(NamedTuple):
    """A model for inputs of certain shapes."""

    inputs: Mapping[str, Storage]
    stages: tuple[Stage, ...]
    calls: tuple[Call, ...]
    outputs: tuple[Value, ...]


class Workshop:
    """What the runs of one model share: kernels, and constants on the device."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._constants = weakref.WeakKeyDictionary[Storage, Tensor]()

        @functools.lru_cache(maxsize=_KERNELS_KEPT)
        def kernel(kind: type[Kernel[Any]], config: Config) -> Kernel[Any]:
            return kind.from_config(config, device=device)

        self._kernel: Any = kernel

    def constant(self, storage: Storage) -> Tensor:
        if (tensor := self._constants.get(storage)) is None:
            assert storage.data is not None
            tensor = self._constants[storage] = Tensor.from_numpy(storage.data, device=self.device)
        return tensor

    def calls(self, steps: Sequence[Step], results: Iterable[Value] | None) -> tuple[Call, ...]:
        """The steps that the results need. With None, anything may yet be needed."""
        needed = {value.storage for value in results or ()}
        calls = []
        for step in reversed(steps):
            dst = step.operands[-1]
            # A step with an empty result may still have a stray index to report.
            if results is None or dst.storage in needed or dst.info.size == 0:
                storages = {operand.storage for operand in step.operands}
                spent = () if results is None else tuple(storages - needed)
                calls.append(Call(step, self._kernel(step.kind, step.config), spent))
                needed |= storages
        return tuple(reversed(calls))


class Run:
    """The buffers of one run."""

    def __init__(self, workshop: Workshop, inputs: Mapping[Storage, Tensor]) -> None:
        self._workshop, self._buffers = workshop, dict(inputs)

    def tensor(self, value: Value) -> Tensor:
        storage = value.storage
        if (whole := self._buffers.get(storage)) is None:
            if storage.data is not None:
                whole = self._workshop.constant(storage)
            else:
                whole = Tensor.empty(storage.info, device=self._workshop.device)
            self._buffers[storage] = whole
        return whole._view(value.info)

    def enqueue(self, calls: Iterable[Call]) -> None:
        for step, kernel, spent in calls:
            try:
                kernel.run_op(*map(self.tensor, step.operands))
            except IndexError as error:
                raise IndexError(f"{step.node}: {error}") from None
            for storage in spent:
                del self._buffers[storage]

    def replay(self, program: Program) -> bool:
        """Run it all, unless a value that decides a shape is not what it was."""
        for calls, watched, expected in program.stages:
            self.enqueue(calls)
            if not np.array_equal(self.tensor(watched).numpy(), expected):
                return False
        self.enqueue(program.calls)
        return True
