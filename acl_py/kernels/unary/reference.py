"""Unary in plain NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels.common import elementary
from acl_py.kernels.common.double_words import fma
from acl_py.kernels.common.elementary import exp, polynomial
from acl_py.kernels.common.exact import Array, one_nan, widened
from acl_py.kernels.common.references import native, require
from acl_py.kernels.unary import trigonometry


def _tanh(x: Array) -> Any:
    size = abs(x)
    near = elementary.odd_polynomial("TANH_TERMS", size, size)
    return np.copysign(np.where(size < 0.75, near, 1 - 2 / (exp(2 * size) + 1)), x)


def _erf(x: Array) -> Any:
    size = np.minimum(abs(x), elementary.by_width(x, 4, 6))
    near = fma(size, polynomial("ERF_TERMS", size * size), size)
    far = 1 - exp(fma(-size, size, polynomial("ERFC_TERMS", size - 1)))
    return np.copysign(np.where(size < 1, near, far), x)


_Table = dict[str, Callable[[Array], Any]]
_ON_ALL: _Table = {"abs": np.abs, "isnan": np.isnan, "isinf": np.isinf}
_ON_NUMBERS: _Table = {**_ON_ALL, "negative": np.negative, "sign": np.sign}
_ON_WHOLE: _Table = {"invert": np.invert, "floor": np.copy, "ceil": np.copy, "rint": np.copy}
_ON_INTEGERS: _Table = _ON_NUMBERS | _ON_WHOLE | {"reciprocal": lambda x: x * (abs(x) == 1)}
_ON_FLOATS: _Table = _ON_NUMBERS | {
    "floor": np.floor,
    "ceil": np.ceil,
    "rint": np.rint,
    "reciprocal": lambda x: 1 / x,
    "sqrt": np.sqrt,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "exp": exp,
    "expm1": elementary.expm1,
    "log": elementary.log,
    "log1p": elementary.log1p,
    "sin": trigonometry.sin,
    "cos": trigonometry.cos,
    "arctan": trigonometry.arctan,
    "tanh": _tanh,
    "erf": _erf,
}
_BY_KIND = {"b": _ON_ALL | _ON_WHOLE, "i": _ON_INTEGERS, "u": _ON_INTEGERS, "f": _ON_FLOATS}


def reference(src: ArrayLike, *, operation: str = "abs") -> NDArray[Any]:
    """What dst holds afterwards, as a new array."""
    src = native(src)
    known = _BY_KIND[src.dtype.kind]
    require(operation in list(known), f"{src.dtype} has no operation {operation!r}")
    with np.errstate(all="ignore"):
        result = known[operation](widened(src.reshape(-1)))
        result = result if result.dtype == bool else result.astype(src.dtype)
    return one_nan(result).reshape(src.shape)
