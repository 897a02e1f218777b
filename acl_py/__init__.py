"""A validation-rules engine and OpenCL tensor executor, modelled on Arm Compute Library."""

import functools
import importlib
from typing import TYPE_CHECKING, Any

from acl_py.runtime.errors import DeviceError
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Status, ValidationError
from acl_py.validate.registry import Registry
from acl_py.window import Window

__all__ = [
    "ArgMinMaxKernel",
    "ArithmeticKernel",
    "ComparisonKernel",
    "Config",
    "CopyKernel",
    "Device",
    "DeviceError",
    "GatherKernel",
    "GatherNDKernel",
    "LookupTableKernel",
    "ScatterElementsKernel",
    "ScatterKernel",
    "SearchSortedKernel",
    "ShuffleChannelsKernel",
    "Status",
    "Tensor",
    "TensorInfo",
    "TopKKernel",
    "ValidationError",
    "WhereKernel",
    "Window",
    "add",
    "argmax",
    "argmin",
    "astype",
    "broadcast_to",
    "concatenate",
    "copy",
    "divide",
    "equal",
    "floor_divide",
    "fmod",
    "full",
    "gather_nd",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "logical_and",
    "logical_not",
    "logical_or",
    "lookup_table",
    "multiply",
    "not_equal",
    "put_along_axis",
    "remainder",
    "scatter",
    "scatter_elements",
    "search_sorted",
    "shuffle_channels",
    "subtract",
    "take",
    "tile",
    "top_k",
    "transpose",
    "where",
]

# Operators and OpenCL load on first use, so the import is quick and validation needs no driver.
# A public name that is not listed here is a function.
_HOMES = {
    "ArgMinMaxKernel": "kernels.ranking",
    "ArithmeticKernel": "kernels.arithmetic",
    "ComparisonKernel": "kernels.comparison",
    "CopyKernel": "kernels.copy",
    "Device": "runtime.device",
    "GatherKernel": "kernels.gather",
    "GatherNDKernel": "kernels.gather",
    "LookupTableKernel": "kernels.lookup",
    "ScatterElementsKernel": "kernels.scatter_elements",
    "ScatterKernel": "kernels.scatter",
    "SearchSortedKernel": "kernels.search_sorted",
    "ShuffleChannelsKernel": "kernels.shuffle",
    "Tensor": "runtime.tensor",
    "TopKKernel": "kernels.ranking",
    "WhereKernel": "kernels.where",
}


@functools.cache
def _load_operators() -> None:
    for home in _HOMES.values():
        if home.startswith("kernels."):
            importlib.import_module(f"acl_py.{home}")


Registry.load = _load_operators

if TYPE_CHECKING:
    from acl_py.functions import (
        add,
        argmax,
        argmin,
        astype,
        broadcast_to,
        concatenate,
        copy,
        divide,
        equal,
        floor_divide,
        fmod,
        full,
        gather_nd,
        greater,
        greater_equal,
        less,
        less_equal,
        logical_and,
        logical_not,
        logical_or,
        lookup_table,
        multiply,
        not_equal,
        put_along_axis,
        remainder,
        scatter,
        scatter_elements,
        search_sorted,
        shuffle_channels,
        subtract,
        take,
        tile,
        top_k,
        transpose,
        where,
    )
    from acl_py.kernels.arithmetic import ArithmeticKernel
    from acl_py.kernels.comparison import ComparisonKernel
    from acl_py.kernels.copy import CopyKernel
    from acl_py.kernels.gather import GatherKernel, GatherNDKernel
    from acl_py.kernels.lookup import LookupTableKernel
    from acl_py.kernels.ranking import ArgMinMaxKernel, TopKKernel
    from acl_py.kernels.scatter import ScatterKernel
    from acl_py.kernels.scatter_elements import ScatterElementsKernel
    from acl_py.kernels.search_sorted import SearchSortedKernel
    from acl_py.kernels.shuffle import ShuffleChannelsKernel
    from acl_py.kernels.where import WhereKernel
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'acl_py' has no attribute {name!r}")
        home = importlib.import_module(f"acl_py.{_HOMES.get(name, 'functions')}")
        value = globals()[name] = getattr(home, name)
        return value

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
