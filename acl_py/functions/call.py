"""`Call`: what all one-call functions do with their arguments. Importing this loads OpenCL.

A repeated call on Tensors must cost little more than its `run_op`, so whatever builds a
TensorInfo on that path is cached.
"""

import functools
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.functions.arguments import from_foreign, is_foreign, to_foreign
from acl_py.functions.repeating import run_last
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.runtime import host_memory
from acl_py.runtime.conversion import as_array, refuse_mask
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.tensor import Tensor, is_pyopencl_array
from acl_py.tensor_info import TensorInfo

K = TypeVar("K", bound=Kernel[Any])
Array: TypeAlias = Tensor | NDArray[Any]

KEPT = 256  # entries in each cache of the functions


class Call:
    """One call's device, and the kind of array that it returns.

    That is `out` itself, else the kind of the first argument that is on a device, else that of the
    first from another library, else NumPy's. On a CPU, kernels work in the host arrays' own
    memory, so a call that has used `upload`, `target` or `empty` must end with `deliver`.
    """

    _device: Device | None = None
    _target: Tensor | None = None
    _host_out: NDArray[Any] | None = None
    _borrowed: tuple[tuple[Tensor, NDArray[Any]], ...] = ()

    def __init__(self, *arguments: object, out: object, device: Device | str | None) -> None:
        self._arguments, self._out, self._asked = arguments, out, device
        if on_device(out):
            self._target = _as_tensor(out)
        elif out is not None:
            self._host_out = _writable(out)
        self._model: Any = next(filter(on_device, (*arguments, out)), None)

    @property
    def device(self) -> Device:
        if self._device is None:
            by_model = self._asked is None and self._model is not None
            self._device = _as_tensor(self._model).device if by_model else as_device(self._asked)
        return self._device

    @property
    def out_dtype(self) -> DType | None:
        out = self._host_out if self._target is None else self._target
        return None if out is None else as_dtype(out.dtype)

    def operand(self, value: Any, dtype: DType | None = None) -> Array:
        """An argument as a Tensor if it is on a device, and otherwise as a NumPy array.

        A list or a Python scalar takes `dtype`, if one is given.
        """
        if isinstance(value, Tensor):
            return value
        if is_pyopencl_array(value):
            return Tensor.from_pyopencl(value)
        if is_foreign(value):
            return from_foreign(value)
        return as_array(value, dtype)

    def kernel(self, kind: type[K], *infos: TensorInfo | None, **attributes: object) -> K:
        """The configured kernel. Ask for it before copying anything, so that a refusal is quick."""
        try:
            hash(tuple(attributes.values()))
            device = self.device
        except (TypeError, RuntimeError):  # configure says best what is wrong, and in what order
            build: Any = kind.config_type
            return kind.from_config(build(*infos, **attributes), device=self._asked)
        kernel: K = _configured(cast(Any, kind), device, *infos, **attributes)
        return kernel

    def upload(self, operand: Array, *, apart_from: Tensor | None = None) -> Tensor:
        """The operand on the device, to be read only. A host array may keep its own strides.

        It is copied if it shares memory with `apart_from`.
        """
        if isinstance(operand, Tensor):
            tensor = operand
        elif operand.ndim == 0:
            return _constant(self.device, operand.dtype, operand.tobytes())
        elif (borrowed := self._borrow(operand)) is None:
            return Tensor.from_numpy(operand, device=self.device)
        else:
            tensor = borrowed
        shared = apart_from is not None and tensor._shares_memory(apart_from)
        return self.copy(operand) if shared else tensor

    def empty(self, info: TensorInfo) -> Tensor:
        """A new row-major Tensor, in NumPy's memory if that saves a copy when it is delivered."""
        if self._returns_host_memory(info):
            return self._borrow_new(host_memory.aligned_empty(info))
        return Tensor.empty(info, device=self.device)

    def copy(self, operand: Array, into: Tensor | None = None) -> Tensor:
        """The operand's values in a new row-major Tensor, or broadcast and cast into `into`."""
        if into is None:
            info = dense(operand.shape, operand.dtype)
            if isinstance(operand, Tensor):
                into = self.empty(info)
            elif self._returns_host_memory(info):
                array = host_memory.aligned_empty(info)
                array[...] = operand
                return self._borrow_new(array)
            else:
                return Tensor.from_numpy(operand, device=self.device)
        kernel = self.kernel(CopyKernel, info_of(operand), into.info)
        kernel.run_op(self.upload(operand, apart_from=into), into)
        return into

    def cast(self, operand: Array, dtype: DType) -> Array:
        """The operand promoted to `dtype`, where it is. It is not for floats to integers."""
        if operand.dtype == dtype:
            return operand
        if isinstance(operand, Tensor):
            return self.copy(operand, Tensor.empty(dense(operand.shape, dtype), device=self.device))
        as_dtype(operand.dtype)  # NumPy would also convert strings and complex numbers
        return operand.astype(dtype)

    def target(self, info: TensorInfo) -> Tensor | None:
        """`out` as a Tensor if a kernel can write it. Raises unless it fits a result of `info`."""
        out = self._host_out if self._target is None else self._target
        if out is None:
            return None
        if out.shape != info.shape or (out.dtype != info.dtype and self.out_dtype != info.dtype):
            raise ValueError(
                f"out is {out.dtype} of shape {out.shape}, and the result is {info.dtype} of shape "
                f"{info.shape}"
            )
        if not isinstance(out, Tensor):
            self._target = self._borrow(out, writable=True)
        return self._target

    def target_or_empty(self, info: TensorInfo) -> Tensor:
        """Where a kernel should write a result of `info`."""
        target = self.target(info)
        return self.empty(info) if target is None else target

    def compute(self, kind: type[Kernel[Any]], *inputs: Array, **attributes: object) -> Tensor:
        """Run a kernel whose dst is inferred, for a step on the way to the result."""
        kernel = self.kernel(kind, *map(info_of, inputs), **attributes)
        result = Tensor.empty(kernel.config.dst, device=self.device)
        kernel.run_op(*map(self.upload, inputs), result)
        return result

    def finish(self, kind: type[Kernel[Any]], *inputs: Array, **attributes: object) -> Any:
        """Run a kernel whose dst is inferred, and deliver that."""
        kernel = self.kernel(kind, *map(info_of, inputs), **attributes)
        info = kernel.config.dst
        result = self.target_or_empty(info)
        run_last(kernel, *[self.upload(operand, apart_from=result) for operand in inputs], result)
        return self.deliver(result)

    def deliver(self, result: Tensor) -> Any:
        """What the function returns. Unless `result` is what `target` gave, `out` gets a copy."""
        if self._target is not None and self._target is not result:
            self.copy(result, self._target)
        array = None
        for tensor, owner in self._borrowed:  # the caller may change them once we return
            host_memory.settle(tensor)
            array = owner if tensor is result and not tensor._memory.read_only else array
        if self._out is not None:
            if self._target is None and self._host_out is not None:
                self._host_out[...] = result.numpy()
            return self._out
        if self._model is not None:
            return result if isinstance(self._model, Tensor) else result.to_pyopencl()
        array = result.numpy() if array is None else array
        model = next(filter(is_foreign, self._arguments), None)
        return array if model is None else to_foreign(array, model)

    def _returns_host_memory(self, info: TensorInfo) -> bool:
        if self._model is not None or self.device.kind != "cpu":
            return False
        return 0 < info.nbytes <= self.device.info.max_buffer

    def _borrow(self, array: NDArray[Any], *, writable: bool = False) -> Tensor | None:
        tensor = host_memory.borrow(array, self.device, writable=writable)
        if tensor is not None:
            self._borrowed += ((tensor, array),)
        return tensor

    def _borrow_new(self, array: NDArray[Any]) -> Tensor:
        tensor = self._borrow(array, writable=True)
        assert tensor is not None
        return tensor


def on_device(value: object) -> bool:
    return isinstance(value, Tensor) or is_pyopencl_array(value)


def info_of(operand: Array) -> TensorInfo:
    """What to configure a kernel with. `run_op` adapts if `upload` gives other strides."""
    return operand.info if isinstance(operand, Tensor) else dense(operand.shape, operand.dtype)


@functools.lru_cache(maxsize=KEPT)
def dense(shape: tuple[int, ...], dtype: DType) -> TensorInfo:
    return TensorInfo(shape, dtype)


def _as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor.from_pyopencl(value)


def _writable(out: object) -> NDArray[Any]:
    array = from_foreign(out) if is_foreign(out) else out
    if not isinstance(array, np.ndarray):
        raise TypeError(
            "out must be a NumPy array, a Tensor, a pyopencl array or a CPU tensor, got "
            f"{type(out).__name__}"
        )
    refuse_mask(array, "out would keep a stale mask: pass a plain array")
    if not array.flags.writeable:
        raise ValueError("out is read-only")
    return array


@functools.lru_cache(maxsize=KEPT)
def _constant(device: Device, dtype: DType, value: bytes) -> Tensor:
    """A scalar on the device. Writing it anew would wait for all that is queued."""
    return Tensor.from_numpy(np.frombuffer(value, dtype).reshape(()), device=device)


@functools.lru_cache(maxsize=KEPT, typed=True)
def _configured(kind: Any, device: Device, *infos: TensorInfo | None, **attributes: object) -> Any:
    return kind.configure(*infos, **attributes, device=device)
