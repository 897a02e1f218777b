"""`Constants`: inputs whose values a kernel knows in advance, so that it packs them once."""

import weakref
from collections.abc import Mapping

from acl_py.runtime.commands import Packed
from acl_py.runtime.device import Device
from acl_py.runtime.executable import Executable
from acl_py.runtime.memory import Memory
from acl_py.runtime.tensor import Tensor
from acl_py.validate import Config


class Constants:
    """A kernel's constant inputs, and the packed forms of them that its plans use.

    They only save time. A run on another tensor, or on one that may have been written since, packs
    what it is given.
    """

    def __init__(self, config: Config, device: Device, tensors: Mapping[str, Tensor]) -> None:
        allowed = config.schema().constants
        if not isinstance(tensors, Mapping):
            raise TypeError(f"constants must map names to Tensors, got {type(tensors).__name__}")
        for name, tensor in tensors.items():
            if name not in allowed:
                raise ValueError(f"{name!r} cannot be constant: {config.op} packs only {allowed}")
            if not isinstance(tensor, Tensor):
                raise TypeError(f"constant {name} must be a Tensor, got {type(tensor).__name__}")
            if tensor.info != config.operands[name]:
                raise ValueError(f"constant {name} is {tensor.info}, not {config.operands[name]}")
            if tensor.device._queue.programs is not device._queue.programs:
                raise ValueError(f"constant {name} is on {tensor.device}, not {device}")
        self._device = device
        self.given = {name: (tensor, tensor._memory.last_write) for name, tensor in tensors.items()}
        self._packed = weakref.WeakValueDictionary[Packed, Memory]()

    def unwritten(self) -> list[str]:
        """Those that still hold their values. Writes through a pyopencl array cannot be seen."""
        return [
            name
            for name, (tensor, write) in self.given.items()
            if tensor._memory.last_write is write and tensor._memory.events is None
        ]

    def pack(self, packed: Packed) -> Memory:
        """Plans that pack alike share the memory. It is filled on return, for use on any queue."""
        memory = self._packed.get(packed)
        if memory is None:
            queue, source = self._device._queue, self.given[packed.operand][0]._memory
            memory = queue.allocate(packed.nbytes)
            executable = Executable(packed.commands, queue.programs, 1, self.pack)
            queue.run(executable, [source, memory], object()).wait()
            self._packed[packed] = memory
        return memory
