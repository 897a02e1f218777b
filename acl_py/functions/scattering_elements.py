"""The functions `scatter_elements` and `put_along_axis`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from acl_py.functions.repeating import repeatable, run_last
from acl_py.kernels.addressing import broadcast_to
from acl_py.kernels.indices import Bounds
from acl_py.kernels.kernel import Kernel
from acl_py.kernels.scatter.config import Reduction
from acl_py.kernels.scatter_elements import ScatterElementsKernel
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

Sizes: TypeAlias = tuple[int, ...]


@repeatable
def scatter_elements(
    data: Any,
    indices: Any,
    updates: Any,
    axis: int = 0,
    *,
    reduction: Reduction = "update",
    zero_init: bool = False,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    ordered: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """A copy of `data` with `updates` written, or reduced, along an axis: ONNX's ScatterElements.

    Args:
        data: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers, with as many axes as `data`. On the other axes they may be smaller than
            `data`, and then reach only its first part.
        updates: Broadcast to `indices.shape`. A list or a Python scalar takes the dtype of `data`.
        out: Receives the result. `out=data` works in place, with no copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `ScatterElementsKernel`'s attributes, with NumPy's habits as defaults.
    """
    return scatter_into(
        ScatterElementsKernel,
        (data, indices, updates),
        lambda data, indices: (indices, indices),
        out,
        device,
        axis=axis,
        reduction=reduction,
        zero_init=zero_init,
        bounds=bounds,
        wrap_negative=wrap_negative,
        ordered=ordered,
    )


@repeatable
def put_along_axis(
    data: Any,
    indices: Any,
    updates: Any,
    axis: int,
    *,
    reduction: Reduction = "update",
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    ordered: bool = True,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """A copy of `data` as `numpy.put_along_axis` would leave it. Pass `out=data` to change `data`.

    It is `scatter_elements`, except that `indices` is broadcast to `data` on the other axes.
    """

    def shapes(data: Sizes, indices: Sizes) -> tuple[Sizes, Sizes]:
        if len(data) != len(indices) or axis not in range(-len(data), len(data)):
            return indices, indices  # for a rule to refuse
        wanted = tuple(indices[a] if a == axis % len(data) else n for a, n in enumerate(data))
        if any(n not in (1, m) for n, m in zip(indices, wanted, strict=True)):
            raise ValueError(
                f"indices of shape {indices} do not broadcast to {wanted}; scatter_elements takes "
                "indices that reach only a part of data"
            )
        return wanted, wanted

    attributes: dict[str, object] = {"axis": axis, "reduction": reduction, "ordered": ordered}
    attributes |= {"bounds": bounds, "wrap_negative": wrap_negative}
    arguments = (data, indices, updates)
    return scatter_into(ScatterElementsKernel, arguments, shapes, out, device, **attributes)


def scatter_into(
    kind: type[Kernel[Any]],
    arguments: tuple[Any, Any, Any],
    shapes: Callable[[Sizes, Sizes], tuple[Sizes, Sizes]],
    out: Any,
    device: Device | str | None,
    **attributes: object,
) -> Any:
    """Run a scatter kernel on a copy of data, or on data itself if that is `out`.

    Args:
        arguments: The caller's data, indices and updates.
        shapes: From the shapes of data and indices, those to broadcast updates and indices to.
    """
    from acl_py.functions.call import Call, dense, info_of
    from acl_py.functions.shaping import index_operand

    data, indices, updates = arguments
    call = Call(*arguments, out=out, device=device)
    source, where = call.operand(data), index_operand(call, indices)
    given = info_of(source)
    values = call.operand(updates, given.dtype)
    target = call.target(given)
    # Anything else is done in a copy, so that `out` keeps its values if an index is stray.
    in_place = target if out is data else None
    dst = dense(source.shape, given.dtype) if in_place is None else given
    blocks, places = shapes(source.shape, where.shape)
    infos = _stretched(info_of(values), blocks), _stretched(info_of(where), places)
    kernel = call.kernel(kind, *infos, dst, **attributes)
    result = call.copy(source) if in_place is None else in_place
    values, where = call.upload(values, apart_from=result), call.upload(where, apart_from=result)
    if values.shape != blocks:
        values = values._view(_stretched(values.info, blocks))
    if where.shape != places:
        where = where._view(_stretched(where.info, places))
    run_last(kernel, values, where, result)
    return call.deliver(result)


def _stretched(info: TensorInfo, shape: Sizes) -> TensorInfo:
    return info if info.shape == shape else _broadcast(info, shape)


@functools.lru_cache(maxsize=256)
def _broadcast(info: TensorInfo, shape: Sizes) -> TensorInfo:
    """`info` as a broadcast view. If it cannot be one it is left for a rule to refuse."""
    pairs = zip(reversed(info.shape), reversed(shape), strict=False)
    if info.rank > len(shape) or any(n not in (1, m) for n, m in pairs):
        return info
    region = broadcast_to(info.region, shape)
    return TensorInfo(shape, info.dtype, strides=region.strides, offset=region.start)
