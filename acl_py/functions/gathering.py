"""The functions `take` and `gather_nd`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from acl_py.functions.repeating import repeatable
from acl_py.kernels.gather import GatherKernel, GatherNDKernel
from acl_py.kernels.indices import Bounds

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


@repeatable
def take(
    src: Any,
    indices: Any,
    axis: int | None = None,
    *,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """The slices of `src` that `indices` picks along an axis, as `numpy.take` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers, of any shape.
        axis: With None, an index counts through all of `src` in row-major order.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `GatherKernel`'s attributes, with NumPy's habits as defaults.
    """
    from acl_py.functions.call import Call
    from acl_py.functions.shaping import flattened, index_operand

    call = Call(src, indices, out=out, device=device)
    source, picks = call.operand(src), index_operand(call, indices)
    if axis is None:
        source, axis = flattened(call, source), 0
    return call.finish(
        GatherKernel, source, picks, axis=axis, bounds=bounds, wrap_negative=wrap_negative
    )


@repeatable
def gather_nd(
    src: Any,
    indices: Any,
    *,
    batch_dims: int = 0,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """The elements or blocks of `src` that index tuples pick, as ONNX's GatherND gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers. The last axis holds each index's components, one for each of the
            outermost axes of `src` after the batch.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `GatherNDKernel`'s attributes, with NumPy's habits as defaults.
    """
    from acl_py.functions.call import Call
    from acl_py.functions.shaping import index_operand

    call = Call(src, indices, out=out, device=device)
    operands = call.operand(src), index_operand(call, indices)
    policy = {"bounds": bounds, "wrap_negative": wrap_negative}
    return call.finish(GatherNDKernel, *operands, batch_dims=batch_dims, **policy)
