"""`Tensor`: a `TensorInfo` plus device memory."""

from __future__ import annotations

import importlib
import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.runtime import export
from acl_py.runtime.conversion import as_array, is_pyopencl_array
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.memory import Memory
from acl_py.runtime.methods import ArrayMethods, function_named, holds_values
from acl_py.runtime.opencl import cl
from acl_py.strides import Region
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from pyopencl.array import Array

_SERIALS = itertools.count()
_NO_ARRAY: Any = np.empty(0)
# NumPy's functions that need none of their first argument's values, or that would write to it.
_NOT_COPYING = {"shape", "ndim", "size", "result_type", "transpose"}
_NOT_COPYING |= {"copyto", "fill_diagonal", "place", "put", "put_along_axis", "putmask"}


class Tensor(ArrayMethods):
    """An array on a device, with NumPy's operators and indexing. Get one from `acl_py.asarray`.

    Computing only enqueues, and reading a value waits for the device. A Tensor hashes by identity.
    """

    __array_priority__ = -1.0  # NumPy's scalars leave operators to a Tensor, and its arrays do not
    __slots__ = ("__weakref__", "_device", "_info", "_likeness", "_memory", "_serial")
    _info: TensorInfo
    _device: Device
    _memory: Memory
    _serial: int  # names it without keeping it alive
    _likeness: object  # None, or shared only by Tensors for which every plan is the same

    def __init__(self) -> None:
        raise TypeError(
            "use acl_py.asarray, Tensor.from_numpy, Tensor.empty or Tensor.from_pyopencl"
        )

    @staticmethod
    def _over(info: TensorInfo, device: Device, memory: Memory) -> Tensor:
        tensor = object.__new__(Tensor)
        tensor._info, tensor._device, tensor._memory = info, device, memory
        tensor._serial, tensor._likeness = next(_SERIALS), None
        return tensor

    @staticmethod
    def empty(info: TensorInfo, *, device: Device | str | None = None) -> Tensor:
        """Uninitialised memory. Raises MemoryError beyond the device's largest buffer."""
        _require_info(info)
        nbytes, target = info.nbytes, as_device(device)
        return Tensor._over(info, target, target._queue.allocate(nbytes))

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
        return Tensor._holding(values, info, as_device(device), dense=info == dense)

    @staticmethod
    def _holding(
        values: NDArray[Any], info: TensorInfo, device: Device, *, dense: bool = True
    ) -> Tensor:
        memory = device._queue.allocate(info.nbytes)
        if info.nbytes:
            image = np.ascontiguousarray(values, info.dtype) if dense else _image(values, info)
            device._queue.write(memory, image)
        return Tensor._over(info, device, memory)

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

    @property
    def ndim(self) -> int:
        return len(self._info.shape)

    @property
    def size(self) -> int:
        return self._info.size

    @property
    def T(self) -> Tensor:
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Tensor:
        """A view with the last two axes swapped."""
        if self.ndim < 2:
            raise ValueError(f"a matrix needs two axes, and this Tensor has shape {self.shape}")
        return self.transpose([*range(self.ndim - 2), -1, -2])

    def item(self) -> Any:
        """The only element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"a Tensor of shape {self.shape} is not one number")
        return self.numpy().item()

    def tolist(self) -> Any:
        return self.numpy().tolist()

    def numpy(self) -> NDArray[Any]:
        """Wait for queued work, and copy the values into a new row-major array."""
        info, queue = self._info, self._device._queue
        region = self._region()
        if info.size == 0 or info.strides == TensorInfo(info.shape, info.dtype).strides:
            values = np.empty(info.sizes, info.dtype)
            queue.read(self._memory, region.start, values)
            return values
        low, high = region.bounds()
        span = np.empty(high - low, np.uint8)
        queue.read(self._memory, low, span)
        return np.ndarray(region.shape, info.dtype, span, region.start - low, region.strides).copy()

    def to_pyopencl(self) -> Array:
        """The same memory as a pyopencl array. Each side waits for the other's writes."""
        from pyopencl.array import Array

        memory, region = self._memory, self._region()
        with self._device._queue.programs.launching:
            if memory.events is None:
                memory.events, memory.sole_user = [*memory.last_use.values()], None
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

    def reshape(self, *shape: Any, copy: bool | None = None) -> Tensor:
        """The elements in row-major order, in another shape, of which one size may be -1.

        It is a view where strides allow. With `copy`, it never is, or else must be.
        """
        try:  # an array of no bytes, for NumPy to read the shape
            sizes = np.empty(self.shape, []).reshape(*shape).shape
        except ValueError as error:
            raise ValueError(
                f"a Tensor of shape {self.shape} cannot be reshaped: {error}"
            ) from None
        if not copy and (info := self._info._reshaped(sizes)) is not None:
            return self._view(info)
        if copy is False:
            raise ValueError(f"{self._info} has no view of shape {sizes}, and copy is False")
        return self.copy()._view(TensorInfo(sizes, self.dtype))

    def to_device(self, device: Device | str, /, *, stream: None = None) -> Tensor:
        """This Tensor if it is on `device`, and otherwise a copy, by way of the host."""
        _refuse_stream(stream)
        target = as_device(device)
        return self if target is self._device else Tensor.from_numpy(self, device=target)

    def __getitem__(self, key: Any) -> Tensor:
        items = key if isinstance(key, tuple) else (key,)
        if any(map(is_array_index, items)):
            picked: Tensor = function_named("get_item")(self, items)
            return picked
        return self._view(self._info.view(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        function_named("set_item")(self, key if isinstance(key, tuple) else (key,), value)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a Tensor of rank 0 has no length, and cannot be iterated over")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: object) -> bool:
        return bool(np.any(np.asarray(self == value)))

    def __bool__(self) -> bool:
        if self._info.size != 1:
            raise ValueError(
                f"the truth value of a Tensor of shape {self.shape} is ambiguous: use "
                "tensor.any() or tensor.all()"
            )
        return bool(self.numpy())

    def __int__(self) -> int:
        return int(self._scalar())

    def __float__(self) -> float:
        return float(self._scalar())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu":
            raise TypeError(f"a Tensor of {self.dtype} is not an integer")
        return int(self)

    def __format__(self, spec: str) -> str:
        return format(self._scalar(), spec) if spec else str(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Tensor is on a device, so NumPy needs a copy")
        return np.asarray(self.numpy(), dtype)

    def __array_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: tuple[Any, ...],
        kwargs: Mapping[str, Any],
    ) -> Any:
        """NumPy's functions work in a copy. Some would otherwise call a method of their name."""
        if args and type(args[0]) is Tensor and func.__name__ not in _NOT_COPYING:
            return func(args[0].numpy(), *args[1:], **kwargs)
        return _NO_ARRAY.__array_function__(func, (), args, kwargs)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """`acl_py.array_api`."""
        namespace = importlib.import_module("acl_py.array_api")
        if api_version not in (None, *namespace._VERSIONS):
            raise ValueError(f"api_version is one of {namespace._VERSIONS}, got {api_version!r}")
        return namespace

    def __dlpack__(
        self,
        /,
        *,
        stream: None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """On a CPU, the same memory. While it is shared, every call that uses it waits."""
        _refuse_stream(stream)
        return export.capsule(self, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return export.DL_CPU if self._device.kind == "cpu" else export.DL_OPENCL

    def __repr__(self) -> str:
        return f"<Tensor {self._info!r} on {self._device.name!r}>"

    def __reduce__(self) -> str:
        raise TypeError("a Tensor is device memory: copy or pickle tensor.numpy() instead")

    def _scalar(self) -> Any:
        if self.shape:
            raise TypeError(f"only a Tensor of rank 0 is a number, and this has shape {self.shape}")
        return self.item()

    def _view(self, info: TensorInfo) -> Tensor:
        """Another description of this memory. The caller sees to it that it fits."""
        return Tensor._over(info, self._device, self._memory)

    def _region(self) -> Region:
        return _in_bytes(self._info)

    def _shares_memory(self, other: Tensor) -> bool:
        mine, theirs = self._memory, other._memory
        if mine.space == theirs.space:
            return _in_bytes(self._info, mine.base).meets(_in_bytes(other._info, theirs.base))
        if mine.address is None or theirs.address is None:
            return False
        return _in_bytes(self._info, mine.address).meets(_in_bytes(other._info, theirs.address))

    def _is_same(self, other: Tensor) -> bool:
        """Whether each element has the address of the other's in its place."""
        return self._memory.space == other._memory.space and self._place() == other._place()

    def _place(self) -> Region:
        start, shape, strides, itemsize = _in_bytes(self._info, self._memory.base)
        moving = tuple(stride * (size > 1) for size, stride in zip(shape, strides, strict=True))
        return Region(start, shape, moving, itemsize)


def is_array_index(item: object) -> bool:
    """Whether this item of a key makes NumPy's indexing advanced."""
    if type(item) in (int, slice) or item is None or item is ...:
        return False
    return isinstance(item, bool) or (not isinstance(item, numbers.Number) and holds_values(item))


def _refuse_stream(stream: object) -> None:
    if stream is not None:
        raise ValueError(f"OpenCL has no streams, so stream must be None, got {stream!r}")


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
