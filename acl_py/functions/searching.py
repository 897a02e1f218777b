"""The function `search_sorted`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.kernels.search_sorted import SearchSortedKernel
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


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
    from acl_py.functions.call import Call, info_of
    from acl_py.runtime.tensor import Tensor

    call = Call(sorted_sequence, values, out=out, device=device)
    given = [call.operand(sorted_sequence), call.operand(values)]
    common = np.result_type(*(operand.dtype for operand in given))
    operands = [
        each
        if each.dtype == common
        else (each.numpy() if isinstance(each, Tensor) else each).astype(common)
        for each in given
    ]
    if out_dtype is None and out is not None:
        out_dtype = out.dtype
    infos = map(info_of, operands)
    kernel = call.kernel(SearchSortedKernel, *infos, None, right=right, out_dtype=out_dtype)
    dst: TensorInfo = kernel.config.operands["dst"]
    result = call.target(dst) or Tensor.empty(dst, device=call.device)
    sequence, wanted = (call.upload(each, apart_from=result) for each in operands)
    kernel.run_op(sequence, wanted, result)
    return call.deliver(result)
