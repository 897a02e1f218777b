"""The function `search_sorted`."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.functions.repeating import repeatable
from acl_py.kernels.search_sorted import SearchSortedKernel

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def search_sorted(
    sorted_sequence: Any,
    values: Any,
    *,
    right: bool = False,
    out_dtype: DTypeLike | None = None,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """Where each value would be inserted into `sorted_sequence` to keep it sorted.

    Mixed dtypes are converted to their common one first, as `numpy.searchsorted` does.

    Args:
        sorted_sequence: A NumPy array, a list, a Tensor or a pyopencl array, sorted along its
            last axis with NaN last.
        values: The same, or a Python scalar. Any shape if the sequence is 1-D, and otherwise one
            row for each of the sequence's.
        right: Give the position after equal elements, not before them.
        out_dtype: int32 or int64. By default that of `out`, or else int64.
        out: Receives the result. It may overlap an input.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    from acl_py.functions.call import Call

    call = Call(sorted_sequence, values, out=out, device=device)
    sequence = call.operand(sorted_sequence)
    if type(values) is int and not -(2**63) <= values < 2**64:
        values = _stand_in(values, as_dtype(sequence.dtype), downward=bool(right))
    wanted = call.operand(values)
    if wanted.dtype != sequence.dtype:
        common = np.promote_types(as_dtype(sequence.dtype), as_dtype(wanted.dtype))
        sequence, wanted = call.cast(sequence, common), call.cast(wanted, common)
    out_dtype = call.out_dtype if out_dtype is None else out_dtype
    return call.finish(SearchSortedKernel, sequence, wanted, right=right, out_dtype=out_dtype)


def _stand_in(value: int, dtype: DType, *, downward: bool) -> float:
    """A float with the position of an integer beyond 64 bits, which NumPy would compare exactly."""
    if dtype.kind != "f":
        return math.inf if value > 0 else -math.inf
    near = float(min(max(value, -sys.float_info.max), sys.float_info.max))
    if downward:
        return near if near <= value else math.nextafter(near, -math.inf)
    return near if near >= value else math.nextafter(near, math.inf)
