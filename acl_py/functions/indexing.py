"""Reading and writing at indexed places."""

from collections.abc import Callable
from typing import Any, TypeAlias

from acl_py.functions._support import views
from acl_py.functions._support.call import Call, DeviceLike, Run, info_of
from acl_py.functions._support.function import function
from acl_py.kernels import Kernel
from acl_py.kernels.common.indices import Bounds
from acl_py.kernels.gather import GatherKernel
from acl_py.kernels.gather_nd import GatherNDKernel
from acl_py.kernels.lookup_table import LookupTableKernel
from acl_py.kernels.lookup_table.config import AxisName
from acl_py.kernels.scatter import ScatterKernel
from acl_py.kernels.scatter.config import Reduction
from acl_py.kernels.scatter_elements import ScatterElementsKernel
from acl_py.runtime.tensor import Tensor

Sizes: TypeAlias = tuple[int, ...]


@function
def take(
    src: Any,
    indices: Any,
    axis: int | None = None,
    *,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The slices of `src` that `indices` picks along an axis, as `numpy.take` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers, of any shape.
        axis: With None, an index counts through all of `src` in row-major order.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `GatherKernel`'s attributes, with NumPy's habits as defaults.
    """
    call = Call(device, out)
    source, picks = call.read(src), call.read_indices(indices)
    if axis is None:
        source, axis = call.flatten(source), 0
    return call.finish(
        GatherKernel, source, picks, axis=axis, bounds=bounds, wrap_negative=wrap_negative
    )


@function
def gather_nd(
    src: Any,
    indices: Any,
    *,
    batch_dims: int = 0,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The elements or blocks of `src` that index tuples pick, as ONNX's GatherND gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers. The last axis holds each index's components, one for each of the
            outermost axes of `src` after the batch.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `GatherNDKernel`'s attributes, with NumPy's habits as defaults.
    """
    call = Call(device, out)
    operands = call.read(src), call.read_indices(indices)
    policy = {"bounds": bounds, "wrap_negative": wrap_negative}
    return call.finish(GatherNDKernel, *operands, batch_dims=batch_dims, **policy)


@function
def lookup_table(
    src: Any,
    indices: Any,
    *,
    axis: int | AxisName,
    bounds: Bounds = "raise",
    wrap_negative: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """The values of `src` that `indices` picks along an axis, as `numpy.take_along_axis` gives.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        indices: Integers, or floats to truncate toward zero, with as many axes as `src`.
        out: Receives the result. It may overlap an input, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `LookupTableKernel`'s attributes, with NumPy's habits as defaults.
    """
    call = Call(device, out)
    operands = call.read(src), call.read(indices)
    return call.finish(
        LookupTableKernel, *operands, axis=axis, bounds=bounds, wrap_negative=wrap_negative
    )


@function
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
    include_self: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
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
    return _scatter(
        ScatterKernel,
        (data, indices, updates),
        lambda data, indices: (indices[:-1] + data[indices[-1] :] if indices else (), indices),
        out,
        device,
        reduction=reduction,
        zero_init=zero_init,
        bounds=bounds,
        wrap_negative=wrap_negative,
        ordered=ordered,
        include_self=include_self,
    )


@function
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
    include_self: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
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
    return _scatter(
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
        include_self=include_self,
    )


@function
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
    include_self: bool = True,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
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
    attributes |= {"bounds": bounds, "wrap_negative": wrap_negative, "include_self": include_self}
    arguments = (data, indices, updates)
    return _scatter(ScatterElementsKernel, arguments, shapes, out, device, **attributes)


def _scatter(
    kind: type[Kernel[Any]],
    arguments: tuple[Any, Any, Any],
    shapes: Callable[[Sizes, Sizes], tuple[Sizes, Sizes]],
    out: Any,
    device: DeviceLike,
    **attributes: object,
) -> Run:
    """Run a scatter kernel on a copy of data, or on data itself if that is `out`.

    Args:
        arguments: The caller's data, indices and updates.
        shapes: From the shapes of data and indices, those to broadcast updates and indices to.
    """
    call, (data, indices, updates) = Call(device, out), arguments
    source, picks = call.read(data), call.read_indices(indices)
    given = info_of(source)
    values, target = call.read(updates, given.dtype), call.target(given)
    # Anything else is done in a copy, so that `out` keeps its values if an index is stray.
    in_place = target if out is data else None
    dst = views.dense(source.shape, given.dtype) if in_place is None else given
    inputs = list(zip((values, picks), shapes(source.shape, picks.shape), strict=True))
    infos = (views.stretched(info_of(array), shape) for array, shape in inputs)
    kernel = call.kernel(kind, *infos, dst, **attributes)
    result = call.copy(source) if in_place is None else in_place
    tensors = [_stretched(call.upload(array, result), shape) for array, shape in inputs]
    return Run(call, kernel, [*tensors, result])


def _stretched(tensor: Tensor, shape: Sizes) -> Tensor:
    return tensor if tensor.shape == shape else tensor._view(views.stretched(tensor.info, shape))
