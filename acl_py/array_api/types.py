"""The standard's functions of dtypes, and its description of the library."""

from typing import Any

import numpy as np

from acl_py import dtypes, functions
from acl_py.functions._support.call import DeviceLike
from acl_py.runtime.device import Device
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import MAX_RANK

__all__ = ["__array_namespace_info__", "astype", "can_cast", "finfo", "iinfo", "isdtype"]
__all__ += ["result_type"]

isdtype, result_type = np.isdtype, np.result_type


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: DeviceLike = None) -> Any:
    return functions.asarray(x, dtypes.as_dtype(dtype), device=device, copy=copy or None)


def can_cast(from_: Any, to: Any, /) -> bool:
    return np.can_cast(_dtype_of(from_), to)


def finfo(type: Any, /) -> Any:
    return np.finfo(_dtype_of(type))


def iinfo(type: Any, /) -> Any:
    return np.iinfo(_dtype_of(type))


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Tensor) else value


class __array_namespace_info__:
    default_device, devices = staticmethod(Device.default), staticmethod(Device.all)

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": MAX_RANK}

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, Any]:
        whole, real = np.dtype(np.int64), np.dtype(np.float64)
        return {"real floating": real, "integral": whole, "indexing": whole}

    def dtypes(self, *, device: DeviceLike = None, kind: Any = None) -> dict[str, Any]:
        """Those of the standard, which has no float16."""
        standard = (each for each in dtypes.ALL if each != np.float16)
        return {each.name: each for each in standard if kind is None or isdtype(each, kind)}
