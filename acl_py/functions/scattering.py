"""The function `scatter`."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.kernels.addressing import broadcast_to
from acl_py.kernels.indices import Bounds
from acl_py.kernels.scatter import ScatterKernel
from acl_py.kernels.scatter.config import Reduction
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


def scatter(
    data: Any,
    indices: Any,
    updates: Any,
    *,
    reduction: Reduction = "update",
    zero_init: bool = False,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    ordered: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """A copy of `data` with `updates` written, or reduced, at `indices`.

    Args:
        data: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers. The last axis holds each index's components, one for each of the
            outermost axes of `data`.
        updates: Broadcast to `indices.shape[:-1] + data.shape[indices.shape[-1]:]`. A list or a
            Python scalar takes the dtype of `data`.
        out: Receives the result. `out=data` works in place, with no copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ScatterKernel`'s attributes, with NumPy's habits as defaults.
    """
    from acl_py.functions.call import Call, dense, info_of

    call = Call(data, indices, updates, out=out, device=device)
    source = call.operand(data)
    where = call.operand(indices)
    if where.dtype.kind == "f" and isinstance(indices, list | tuple) and 0 in where.shape:
        where = np.empty(where.shape, np.int64)  # NumPy takes an empty list for floats
    given = info_of(source)
    values = call.operand(updates, given.dtype)
    target = call.target(given)
    # Anything else is done in a copy, so that `out` keeps its values if an index is stray.
    in_place = target if out is data else None
    dst = given if in_place else dense(source.shape, given.dtype)
    kernel = call.kernel(
        ScatterKernel,
        _stretched(info_of(values), where.shape, source.shape),
        info_of(where),
        dst,
        reduction=reduction,
        zero_init=zero_init,
        bounds=bounds,
        wrap_negative=wrap_negative,
        ordered=ordered,
    )
    result = in_place or call.copy(source)
    blocks = call.upload(values, apart_from=result)
    blocks = blocks._view(_stretched(blocks.info, where.shape, source.shape))
    kernel.run_op(blocks, call.upload(where, apart_from=result), result)
    return call.deliver(result)


@functools.lru_cache(maxsize=256)
def _stretched(updates: TensorInfo, indices: tuple[int, ...], data: tuple[int, ...]) -> TensorInfo:
    """`updates` as a broadcast view. If it cannot be one it is left for a rule to refuse."""
    shape = indices[:-1] + data[indices[-1] :] if indices else updates.sizes
    pairs = zip(reversed(updates.shape), reversed(shape), strict=False)
    if (
        updates.shape == shape
        or updates.rank > len(shape)
        or any(n not in (1, m) for n, m in pairs)
    ):
        return updates
    region = broadcast_to(updates.region, shape)
    return TensorInfo(shape, updates.dtype, strides=region.strides, offset=region.start)
