"""NumPy 2's promotion, in which a Python scalar takes the array's dtype."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Array, Call
from acl_py.functions._support.views import KEPT

WEAK = (int, float)  # exactly these: NumPy's float64 is a float too, and keeps its dtype


def promoted(call: Call, values: Sequence[Any], ufunc: np.ufunc | None = None) -> list[Array]:
    """The arguments in the dtypes that `ufunc` computes in, or else in their common one.

    As in NumPy, a Python integer that does not fit raises OverflowError.
    """
    given: list[Any] = [value if type(value) in WEAK else call.read(value) for value in values]
    kinds: list[Any] = [type(value) if type(value) in WEAK else value.dtype for value in given]
    dtypes = _resolved(ufunc, *kinds)
    return [
        np.asarray(value, dtype) if type(value) in WEAK else call.cast(value, dtype)
        for value, dtype in zip(given, dtypes, strict=True)
    ]


@functools.lru_cache(maxsize=KEPT, typed=True)  # typed, since a dtype can equal `int`
def _resolved(ufunc: np.ufunc | None, *kinds: Any) -> tuple[DType, ...]:
    known: list[Any] = [kind if isinstance(kind, type) else as_dtype(kind) for kind in kinds]
    common = np.result_type(*(kind() if isinstance(kind, type) else kind for kind in known))
    if ufunc is None:
        return (common,) * len(kinds)
    try:
        return ufunc.resolve_dtypes((*known, None))[:-1]
    except TypeError:  # a ufunc lacks a loop only for bools, or only for floats
        given = " and ".join(getattr(kind, "__name__", str(kind)) for kind in known)
        takes = "integers or bools" if common.kind == "f" else "integers or floats"
        mixed = f", which promote to {common}" if len(set(map(str, known))) > 1 else ""
        raise TypeError(f"{ufunc.__name__} takes {takes}, got {given}{mixed}") from None
