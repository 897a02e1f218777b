"""`Call`: what all one-call functions do with their arguments. Importing this loads OpenCL."""

import functools
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType, as_dtype
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.tensor import Tensor, is_pyopencl_array
from acl_py.tensor_info import TensorInfo

K = TypeVar("K", bound=Kernel[Any])

_KERNELS_KEPT = 256


class Call:
    """One call's device, and the kind of array that it returns.

    That is `out` itself, else the kind of the first argument that is on a device, else NumPy's.
    """

    def __init__(self, *arguments: object, out: object, device: Device | str | None) -> None:
        if not (out is None or isinstance(out, np.ndarray) or on_device(out)):
            raise TypeError(
                f"out must be a NumPy array, a Tensor or a pyopencl array, got {type(out).__name__}"
            )
        if isinstance(out, np.ndarray) and not out.flags.writeable:
            raise ValueError("out is read-only")
        self._out = out
        self._target = _as_tensor(out) if on_device(out) else None
        self._model: Any = next(filter(on_device, (*arguments, out)), None)
        self._device = device

    @functools.cached_property
    def device(self) -> Device:
        if self._device is None and self._model is not None:
            return _as_tensor(self._model).device
        return as_device(self._device)

    def operand(self, value: Any, dtype: DType | None = None) -> Tensor | NDArray[Any]:
        """An argument as a Tensor if it is on a device, and otherwise as a NumPy array.

        A list or a Python scalar takes `dtype`, if one is given.
        """
        if on_device(value):
            return _as_tensor(value)
        if dtype is None or isinstance(value, np.ndarray | np.generic):
            return np.asarray(value)
        return _converted(value, dtype)

    def kernel(self, kind: type[K], *infos: TensorInfo | None, **attributes: object) -> K:
        """The configured kernel. Ask for it before copying anything, so that a refusal is quick."""
        build: Any = kind.config_type
        try:
            hash(tuple(attributes.values()))
            device = self.device
        except (TypeError, RuntimeError):  # configure says best what is wrong, and in what order
            return kind.from_config(build(*infos, **attributes), device=self._device)
        kernel: K = _configured(cast(Any, kind), device, *infos, **attributes)
        return kernel

    def upload(self, operand: Tensor | NDArray[Any], *, apart_from: Tensor | None = None) -> Tensor:
        """The operand on the device, copied if it shares memory with `apart_from`."""
        if isinstance(operand, Tensor) and not (apart_from and operand._shares_memory(apart_from)):
            return operand
        return self.copy(operand)

    def copy(self, operand: Tensor | NDArray[Any], into: Tensor | None = None) -> Tensor:
        """The operand's values in `into`, or in a new row-major Tensor."""
        if not isinstance(operand, Tensor):
            return Tensor.from_numpy(operand, device=self.device)
        kernel = self.kernel(CopyKernel, operand.info, into.info if into else None)
        into = into or Tensor.empty(kernel.config.operands["dst"], device=self.device)
        kernel.run_op(operand, into)
        return into

    def target(self, info: TensorInfo) -> Tensor | None:
        """`out` as a Tensor if it is on a device. Raises unless it fits a result like `info`."""
        if self._out is None:
            return None
        out: Any = self._target or self._out
        if out.shape != info.shape or as_dtype(out.dtype) != info.dtype:
            raise ValueError(
                f"out is {out.dtype} of shape {out.shape}, and the result is {info.dtype} of shape "
                f"{info.shape}"
            )
        return self._target

    def deliver(self, result: Tensor) -> Any:
        """What the function returns. Unless `result` is what `target` gave, `out` gets a copy."""
        if isinstance(self._out, np.ndarray):
            self._out[...] = result.numpy()
        elif self._target is not None and self._target is not result:
            self.copy(result, self._target)
        if self._out is not None:
            return self._out
        if self._model is None:
            return result.numpy()
        return result if isinstance(self._model, Tensor) else result.to_pyopencl()


def on_device(value: object) -> bool:
    return isinstance(value, Tensor) or is_pyopencl_array(value)


def info_of(operand: Tensor | NDArray[Any]) -> TensorInfo:
    """How an operand will lie on the device."""
    return operand.info if isinstance(operand, Tensor) else TensorInfo(operand.shape, operand.dtype)


def _as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor.from_pyopencl(value)


def _converted(value: Any, dtype: DType) -> NDArray[Any]:
    """Floats may round to a float dtype, but no value changes on its way to any other."""
    if dtype.kind == "f":
        return np.asarray(value, dtype)
    given = np.asarray(value, object)
    try:
        with np.errstate(invalid="ignore"):
            converted = given.astype(dtype)
    except (OverflowError, ValueError, TypeError) as error:
        raise ValueError(f"these values cannot be {dtype}: {error}") from None
    changed = given[converted.astype(object) != given]
    if changed.size:
        raise ValueError(f"{changed[0]!r} is not a value of {dtype}: convert it yourself")
    return converted


@functools.lru_cache(maxsize=_KERNELS_KEPT, typed=True)
def _configured(kind: Any, device: Device, *infos: TensorInfo | None, **attributes: object) -> Any:
    return kind.configure(*infos, **attributes, device=device)
