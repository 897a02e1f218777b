"""`Call`: takes a function's arguments to the device, and its results back.

Arguments go one way: `read`, `kernel`, `upload`, the run, `deliver`. A repeated call on Tensors
must cost little more than its `run_op`, so whatever builds a TensorInfo on that path is cached.
"""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.cache import configured
from acl_py.functions._support.dlpack import foreign_out, from_foreign, is_foreign, to_foreign
from acl_py.functions._support.views import KEPT, dense
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.kernels.core.prepared import Prepared
from acl_py.runtime import host_memory
from acl_py.runtime.conversion import as_array, is_pyopencl_array, refuse_mask
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo

K = TypeVar("K", bound=Kernel[Any])
Array: TypeAlias = Tensor | NDArray[Any]
DeviceLike: TypeAlias = Device | str | None


class Run(NamedTuple):
    """The run that gives a function's results, which by default are the last of `tensors`."""

    call: "Call"
    kernel: Kernel[Any]
    tensors: Sequence[Tensor]
    results: Sequence[Tensor] = ()  # if the kernel writes views of them


class Call:
    """One call's device, and the kind of array that it returns.

    That is `out` itself, else the kind of the first argument that is on a device, else that of the
    first from another library, else NumPy's. So read the arguments in order, and before all else.
    On a CPU, kernels work in the host arrays' own memory, so a call must end with `deliver`.

    Args:
        outs: The caller's `out`, or None, for each result.

    Attributes:
        runs: Each kernel that it has run, its plan, and its operands' serial numbers.
        scalars: Those that it has uploaded, by serial number.
        made: The info of each new Tensor, by serial number.
    """

    _device: Device | None = None
    _resident: tuple[Any, Tensor] | None = None  # the first argument on a device, and as read
    _foreign: Any = None
    _borrowed: tuple[tuple[Tensor, NDArray[Any]], ...] = ()

    def __init__(self, device: DeviceLike, *outs: object) -> None:
        self._asked, self.outs = device, outs
        self.runs: list[tuple[Kernel[Any], Prepared, list[int]]] = []
        self.scalars: dict[int, Tensor] = {}
        self.made: dict[int, TensorInfo] = {}
        self._targets = [None if out is None else _read_out(out) for out in outs]
        if len(outs) > 1 and any(
            itertools.starmap(_overlap, itertools.combinations(self._targets, 2))
        ):
            raise ValueError("the two arrays of out share memory")

    def read(self, value: Any, dtype: DType | None = None) -> Array:
        """An argument as a Tensor if it is on a device, and otherwise as a NumPy array.

        A list or a Python scalar takes `dtype`, if one is given.
        """
        if type(value) is np.ndarray:
            return value
        if isinstance(value, Tensor) or is_pyopencl_array(value):
            tensor = value if isinstance(value, Tensor) else Tensor.from_pyopencl(value)
            self._resident = self._resident or (value, tensor)
            return tensor
        if is_foreign(value):
            self._foreign = value if self._foreign is None else self._foreign
            return from_foreign(value)
        return as_array(value, dtype)

    def read_indices(self, indices: Any) -> Array:
        """`read`, except that an empty list holds integers."""
        array = self.read(indices)
        if isinstance(indices, list | tuple) and 0 in array.shape:
            return np.empty(array.shape, np.int64)
        return array

    @property
    def device(self) -> Device:
        if self._device is None:
            model = self._model() if self._asked is None else None
            self._device = model[1].device if model else as_device(self._asked)
        return self._device

    @property
    def out_dtype(self) -> DType | None:
        return None if self._targets[0] is None else as_dtype(self._targets[0].dtype)

    def kernel(self, kind: type[K], *infos: TensorInfo | None, **attributes: object) -> K:
        """The configured kernel. Ask for it before copying anything, so that a refusal is quick."""
        try:
            device = self.device
        except (TypeError, DeviceError):
            pass  # a refusal holds on any device, and from_config puts that first
        else:
            return configured(kind, device, infos, attributes)
        build: Any = kind.config_type
        return kind.from_config(build(*infos, **attributes), device=self._asked)

    def upload(self, array: Array, *apart_from: Tensor) -> Tensor:
        """The array on the device, to be read only. A host array may keep its own strides.

        It is copied if it shares memory with one of `apart_from`.
        """
        if isinstance(array, Tensor):
            tensor = array
        elif array.ndim == 0:
            tensor = _scalar(self.device, array.dtype, array.tobytes())
            self.scalars[tensor._serial] = tensor
            return tensor
        elif (borrowed := self._borrow(array)) is None:
            return Tensor._holding(array, dense(array.shape, array.dtype), self.device)
        else:
            tensor = borrowed
        return self.copy(array) if any(map(tensor._shares_memory, apart_from)) else tensor

    def empty(self, info: TensorInfo) -> Tensor:
        """A new row-major Tensor, in NumPy's memory if that saves a copy when it is delivered."""
        if self._returns_host_memory(info):
            return self._borrow_new(host_memory.aligned_empty(info))
        return self._new(info)

    def run(self, kernel: Kernel[Any], *tensors: Tensor) -> None:
        kernel.run_op(*tensors)
        prepared = kernel._dispatcher.prepare(tensors, None)
        self.runs.append((kernel, prepared, [tensor._serial for tensor in tensors]))

    def copy(self, array: Array, into: Tensor | None = None) -> Tensor:
        """The array's values in a new row-major Tensor, or broadcast and cast into `into`."""
        if into is None:
            info = dense(array.shape, array.dtype)
            if isinstance(array, Tensor):
                into = self.empty(info)
            elif self._returns_host_memory(info):
                copied = host_memory.aligned_empty(info)
                copied[...] = array
                return self._borrow_new(copied)
            else:
                return Tensor._holding(array, info, self.device)
        self.run(self.kernel(CopyKernel, info_of(array), into.info), self.upload(array, into), into)
        return into

    def cast(self, array: Array, dtype: DType) -> Array:
        """The array promoted to `dtype`, where it is. It is not for floats to integers."""
        if array.dtype == dtype:
            return array
        if isinstance(array, Tensor):
            return self.copy(array, self._new(dense(array.shape, dtype)))
        as_dtype(array.dtype)  # NumPy would also convert strings and complex numbers
        return array.astype(dtype)

    def convert(self, array: Array, dtype: DType) -> Array:
        """`cast`, to any dtype. A float that becomes an integer saturates, as in `astype`."""
        if array.dtype.kind == "f" and dtype.kind in "iu":
            array = self.upload(array)
        return self.cast(array, dtype)

    def reshape(self, array: Array, shape: tuple[int, ...]) -> Array:
        """The elements in row-major order, in another shape. It is a view if they lie so."""
        if not isinstance(array, Tensor):
            return array.reshape(shape)
        if array.info.strides != dense(array.shape, array.dtype).strides:
            array = self.copy(array)
        return array._view(dense(shape, array.dtype, array.info.region.start))

    def flatten(self, array: Array) -> Array:
        return self.reshape(array, (math.prod(array.shape),))

    def target(self, info: TensorInfo, at: int = 0) -> Tensor | None:
        """An `out` as a Tensor, if a kernel can write it. Raises unless it fits `info`."""
        out = self._targets[at]
        if out is None:
            return None
        if out.shape != info.shape or (
            out.dtype != info.dtype and as_dtype(out.dtype) != info.dtype
        ):
            raise ValueError(
                f"out is {out.dtype} of shape {out.shape}, and the result is {info.dtype} of shape "
                f"{info.shape}"
            )
        if isinstance(out, Tensor):
            return out
        if (tensor := self._borrow(out, writable=True)) is not None:
            self._targets[at] = tensor
        return tensor

    def output(self, info: TensorInfo, at: int = 0) -> Tensor:
        """Where a kernel should write a result of `info`."""
        target = self.target(info, at)
        return self.empty(info) if target is None else target

    def compute(
        self, kind: type[Kernel[Any]], *inputs: Array | None, **attributes: object
    ) -> Tensor:
        """Run a kernel whose dst is inferred, for a step on the way to the result."""
        kernel = self.kernel(kind, *infos_of(inputs), **attributes)
        result = self._new(kernel.config.dst)
        self.run(kernel, *(self.upload(array) for array in inputs if array is not None), result)
        return result

    def finish(self, kind: type[Kernel[Any]], *inputs: Array | None, **attributes: object) -> Run:
        """The run of a kernel whose inferred outputs are the results. None is an absent input."""
        kernel = self.kernel(kind, *infos_of(inputs), **attributes)
        config, schema = kernel.config, kind.config_type.schema()
        results = [self.output(getattr(config, name), at) for at, name in enumerate(schema.outputs)]
        tensors = []
        for name, array in zip(schema.operands, inputs, strict=False):
            if array is not None:
                pairs = zip(schema.outputs, results, strict=True)
                apart = (r for n, r in pairs if r is not array or (n, name) not in schema.aliases)
                tensors.append(self.upload(array, *apart))
        return Run(self, kernel, tensors + results)

    def finish_unbatched(
        self, kind: type[Kernel[Any]], src: Array, *others: Array | None, **attributes: object
    ) -> Run:
        """`finish`, where `src` and the results lack the kernel's first axis."""
        kernel = self.kernel(kind, info_of(src[None]), *infos_of(others), **attributes)
        outputs = [getattr(kernel.config, name) for name in kind.config_type.schema().outputs]
        results = [self.output(dense(o.shape[1:], o.dtype), at) for at, o in enumerate(outputs)]
        first, *rest = (self.upload(each, *results) for each in (src, *others) if each is not None)
        return Run(self, kernel, [first[None], *rest, *(each[None] for each in results)], results)

    def deliver(self, *results: Tensor) -> Any:
        """What the function returns. An `out` gets a copy, unless it was written directly."""
        for result, target in zip(results, self._targets, strict=True):
            if isinstance(target, Tensor) and target is not result:
                self.copy(result, target)
        for tensor, _ in self._borrowed:  # the caller may change them once we return
            host_memory.settle(tensor)
        if len(results) == 1:
            return self._returned(results[0], self.outs[0], self._targets[0])
        return tuple(map(self._returned, results, self.outs, self._targets))

    def deliver_all(self, *results: Tensor) -> tuple[Any, ...]:
        """`deliver` as a tuple, for a function that has no `out` and any number of results."""
        self.outs, self._targets = (None,) * len(results), [None] * len(results)
        delivered = self.deliver(*results)
        return tuple(delivered) if len(results) > 1 else (delivered,)

    def _new(self, info: TensorInfo) -> Tensor:
        tensor = Tensor.empty(info, device=self.device)
        self.made[tensor._serial] = info
        return tensor

    def _returned(self, result: Tensor, out: object, target: Array | None) -> Any:
        if out is not None:
            if isinstance(target, np.ndarray):
                target[...] = result.numpy()
            return out
        if model := self._model():
            return result if isinstance(model[0], Tensor) else result.to_pyopencl()
        array = next((owner for tensor, owner in self._borrowed if tensor is result), None)
        array = result.numpy() if array is None or result._memory.read_only else array
        return array if self._foreign is None else to_foreign(array, self._foreign)

    def _model(self) -> tuple[Any, Tensor] | None:
        if self._resident is None:
            for out, target in zip(self.outs, self._targets, strict=True):
                if isinstance(target, Tensor) and (out is target or is_pyopencl_array(out)):
                    return out, target
        return self._resident

    def _returns_host_memory(self, info: TensorInfo) -> bool:
        if self._model() or self.device.kind != "cpu":
            return False
        return 0 < info.nbytes <= self.device.info.max_buffer

    def _borrow(self, array: NDArray[Any], *, writable: bool = False) -> Tensor | None:
        earlier = [tensor for tensor, _ in self._borrowed]
        tensor = host_memory.borrow(array, self.device, earlier, writable=writable)
        if tensor is not None:
            self._borrowed += ((tensor, array),)
        return tensor

    def _borrow_new(self, array: NDArray[Any]) -> Tensor:
        tensor = self._borrow(array, writable=True)
        assert tensor is not None
        return tensor


def info_of(array: Array) -> TensorInfo:
    """What to configure a kernel with. `run_op` adapts if `upload` gives other strides."""
    return array.info if isinstance(array, Tensor) else dense(array.shape, array.dtype)


def infos_of(inputs: Sequence[Array | None]) -> list[TensorInfo | None]:
    return [None if array is None else info_of(array) for array in inputs]


def out_pair(out: object) -> Sequence[object]:
    """The two `outs` of a function that returns values and positions."""
    if out is None:
        return None, None
    if not (isinstance(out, tuple | list) and len(out) == 2):
        raise TypeError(f"out must be a pair (values, positions), got {type(out).__name__}")
    return out


def _read_out(out: Any) -> Array:
    if isinstance(out, Tensor):
        return out
    if is_pyopencl_array(out):
        return Tensor.from_pyopencl(out)
    array = foreign_out(out) if is_foreign(out) else out
    if not isinstance(array, np.ndarray):
        raise TypeError(
            "out must be a NumPy array, a Tensor, a pyopencl array or a CPU tensor, got "
            f"{type(out).__name__}"
        )
    refuse_mask(array, "out would keep a stale mask: pass a plain array")
    if not array.flags.writeable:
        raise ValueError("out is read-only")
    return array


def _overlap(first: Array | None, second: Array | None) -> bool:
    if isinstance(first, Tensor) and isinstance(second, Tensor):
        return first._shares_memory(second)
    on_host = isinstance(first, np.ndarray) and isinstance(second, np.ndarray)
    return on_host and np.shares_memory(first, second)


@functools.lru_cache(maxsize=KEPT)
def _scalar(device: Device, dtype: DType, value: bytes) -> Tensor:
    """A scalar on the device. Writing it anew would wait for all that is queued."""
    return Tensor.from_numpy(np.frombuffer(value, dtype).reshape(()), device=device)
