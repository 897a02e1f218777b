"""`Tensor`: a `TensorInfo` plus device memory."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.runtime.conversion import as_array
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.memory import Memory
from acl_py.runtime.opencl import cl
from acl_py.strides import Region
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from pyopencl.array import Array

_SERIALS = itertools.count()


class Tensor:
    """Data on a device. Get one from `from_numpy`, `empty` or `from_pyopencl`.

    Indexing with integers, slices, `...` and `None` gives a view, as in NumPy. `len`, iteration
    and `bool` are NumPy's too, and `bool` waits for the device.
    """

    __slots__ = ("__weakref__", "_device", "_info", "_memory", "_serial")
    _info: TensorInfo
    _device: Device
    _memory: Memory
    _serial: int  # names it without keeping it alive

    def __init__(self) -> None:
        raise TypeError("use Tensor.from_numpy, Tensor.empty or Tensor.from_pyopencl")

    @staticmethod
    def _over(info: TensorInfo, device: Device, memory: Memory) -> Tensor:
        tensor = object.__new__(Tensor)
        tensor._info, tensor._device, tensor._memory = info, device, memory
        tensor._serial = next(_SERIALS)
        return tensor

    @staticmethod
    def empty(info: TensorInfo, *, device: Device | str | None = None) -> Tensor:
        """Uninitialised memory. Raises MemoryError beyond the device's largest buffer."""
        _require_info(info)
        nbytes, target = info.nbytes, as_device(device)
        return Tensor._over(info, target, target._lane.allocate(nbytes))

    @staticmethod
    def from_numpy(
        array: ArrayLike, info: TensorInfo | None = None, *, device: Device | str | None = None
    ) -> Tensor:
        """A copy of `array`, laid out as `info` says, and row-major without it.

        Padding is zeroed. Dynamic sizes in `info` are taken from the array.
        """
        if info is not None:
            _require_info(info)
        values = as_array(array, None if info is None else info.dtype)
        dense = TensorInfo(values.shape, values.dtype)
        info = dense if info is None else _fitted(info, dense)
        tensor = Tensor.empty(info, device=device)
        if info.nbytes:
            image = (
                np.ascontiguousarray(values, info.dtype) if info == dense else _image(values, info)
            )
            tensor._device._lane.write(tensor._memory, image)
        return tensor

    @staticmethod
    def from_pyopencl(array: Array) -> Tensor:
        """The same memory as a pyopencl array, on the array's queue, honouring its events."""
        if not is_pyopencl_array(array):
            raise TypeError(f"expected a pyopencl.array.Array, got {type(array).__name__}")
        if array.queue is None:
            raise ValueError("the array has no queue: pass array.with_queue(queue)")
        if not array.dtype.isnative:
            raise ValueError(f"a device array cannot have the byte order of {array.dtype.str}")
        buffer = array.base_data
        if buffer is not None and not isinstance(buffer, cl.MemoryObjectHolder):
            raise TypeError("the array is in shared virtual memory, and acl_py needs a cl.Buffer")
        info, memory = TensorInfo.of(array), Memory(buffer, array.events)
        if buffer is not None and info.size:
            end = info.region.bounds()[1] * info.dtype.itemsize
            if end > buffer.size:
                raise ValueError(f"the array reaches byte {end} of a buffer of {buffer.size}")
            if memory.alignment < info.dtype.itemsize:
                raise ValueError(f"the array's host memory is not aligned for {info.dtype}")
        return Tensor._over(info, Device.from_queue(array.queue), memory)

    @property
    def info(self) -> TensorInfo:
        return self._info

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._info.shape  # type: ignore[return-value]  # a Tensor has no dynamic size

    @property
    def dtype(self) -> DType:
        return self._info.dtype

    def numpy(self) -> NDArray[Any]:
        """Wait for queued work, and copy the values into a new row-major array."""
        info, lane = self._info, self._device._lane
        region = self._region()
        if info.size == 0 or info.strides == TensorInfo(info.shape, info.dtype).strides:
            values = np.empty(info.sizes, info.dtype)
            lane.read(self._memory, region.start, values)
            return values
        low, high = region.bounds()
        span = np.empty(high - low, np.uint8)
        lane.read(self._memory, low, span)
        return np.ndarray(region.shape, info.dtype, span, region.start - low, region.strides).copy()

    def to_pyopencl(self) -> Array:
        """The same memory as a pyopencl array. Each side waits for the other's writes."""
        from pyopencl.array import Array

        memory, region = self._memory, self._region()
        if memory.events is None:
            memory.events = [memory.last_write[1]] if memory.last_write else []
        return Array(
            self._device.queue,
            region.shape,
            self.dtype,
            data=memory.buffer,
            offset=region.start,
            strides=region.strides,
            events=memory.events,
        )

    def transpose(self, axes: Iterable[int] | None = None) -> Tensor:
        """A view with the axes permuted, or reversed by default."""
        return self._view(self._info.transpose(axes))

    def __getitem__(self, key: Any) -> Tensor:
        return self._view(self._info.view(key))

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a Tensor of rank 0 has no length, and cannot be iterated over")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        if self._info.size != 1:
            raise ValueError(
                f"the truth value of a Tensor of shape {self.shape} is ambiguous: use "
                "tensor.numpy().any() or .all()"
            )
        return bool(self.numpy())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Tensor is on a device, so NumPy needs a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<Tensor {self._info!r} on {self._device.name!r}>"

    def __reduce__(self) -> str:
        raise TypeError("a Tensor is device memory: copy or pickle tensor.numpy() instead")

    def _view(self, info: TensorInfo) -> Tensor:
        """Another description of this memory. The caller sees to it that it fits."""
        return Tensor._over(info, self._device, self._memory)

    def _region(self) -> Region:
        return _in_bytes(self._info)

    def _shares_memory(self, other: Tensor) -> bool:
        if self._memory.space != other._memory.space:
            return False
        mine, theirs = (_in_bytes(each._info, each._memory.base) for each in (self, other))
        return mine.meets(theirs)


def is_pyopencl_array(value: object) -> bool:
    module = sys.modules.get("pyopencl.array")  # slow to import, and loaded if anyone has an array
    return module is not None and isinstance(value, module.Array)


def _require_info(info: object) -> None:
    if not isinstance(info, TensorInfo):
        raise TypeError(f"info must be a TensorInfo(shape, dtype), got {type(info).__name__}")


def _in_bytes(info: TensorInfo, base: int = 0) -> Region:
    start, shape, strides, _ = info.region
    itemsize = info.dtype.itemsize
    return Region(base + start * itemsize, shape, tuple(s * itemsize for s in strides), itemsize)


def _fitted(info: TensorInfo, given: TensorInfo) -> TensorInfo:
    sizes = zip(info.shape, given.shape, strict=False)
    if info.rank != given.rank or any(want not in (None, size) for want, size in sizes):
        raise ValueError(f"the array has shape {given.shape}, and info says {info.shape}")
    if info.dtype != as_dtype(given.dtype):
        raise ValueError(
            f"the array is {given.dtype}, and info says {info.dtype}: convert it with astype"
        )
    return info.replace(shape=given.shape) if info.dynamic else info


def _image(values: NDArray[Any], info: TensorInfo) -> NDArray[np.uint8]:
    """The bytes of a buffer that holds `values` as `info` lays them out."""
    image, region = np.zeros(info.nbytes, np.uint8), _in_bytes(info)
    if info.size:
        view = np.ndarray(region.shape, info.dtype, image, region.start, region.strides)
        view[...] = values
        if region.meets_itself() and view.tobytes() != values.astype(info.dtype).tobytes():
            raise ValueError(f"strides {info.strides} give different values one address")
    return image
