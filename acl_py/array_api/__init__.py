"""What `tensor.__array_namespace__()` gives: the Python array API standard's names.

Any other name is acl_py's function of that name, so `xp.add` is `acl_py.add`, and `xp.softmax`
is there too.
"""

from math import e, inf, nan, pi
from typing import Any

from acl_py import dtypes as _dtypes
from acl_py import functions as _functions
from acl_py._exports import HOMES as _HOMES
from acl_py.array_api import computing, creation, manipulation, types
from acl_py.functions import random

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12")
__array_api_version__ = _VERSIONS[-1]

_RENAMED = {
    "atan": "arctan",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_right_shift": "right_shift",
    "pow": "power",
    **dict.fromkeys(("conj", "positive", "real"), "copy"),
}
_OWN: dict[str, Any] = {
    **{"e": e, "inf": inf, "nan": nan, "pi": pi, "newaxis": None, "random": random},
    **{dtype.name: dtype for dtype in _dtypes.ALL},
    **{
        name: getattr(module, name)
        for module in (computing, creation, manipulation, types)
        for name in module.__all__
    },
}
_FUNCTIONS = {name for name, home in _HOMES.items() if home.startswith(_functions.__name__)}
__all__ = sorted({*_OWN, *_RENAMED, *_FUNCTIONS})


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(
            f"acl_py.array_api has no {name!r}: docs/tensors.md lists what it lacks"
        )
    globals()[name] = _OWN[name] if name in _OWN else getattr(_functions, _RENAMED.get(name, name))
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
