"""Copies in another shape, order or dtype. Each makes a new row-major array, and never a view."""

import itertools
import operator
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from acl_py.display.text import brief
from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support import views
from acl_py.functions._support.call import Array, Call, DeviceLike, Run, info_of
from acl_py.functions._support.function import function
from acl_py.kernels.copy import CopyKernel
from acl_py.kernels.pad import PadKernel
from acl_py.kernels.shuffle_channels import ShuffleChannelsKernel


@function
def copy(src: Any, *, out: Any = None, device: DeviceLike = None) -> Run:
    """The values of `src`, with every bit kept."""
    call, source = _begin(src, out, device)
    return _spread(call, source, source.shape, source.dtype)


@function
def astype(src: Any, dtype: DTypeLike, *, out: Any = None, device: DeviceLike = None) -> Run:
    """`src` cast to `dtype`. A float that becomes an integer saturates, with NaN as 0."""
    call, source = _begin(src, out, device)
    return _spread(call, source, source.shape, as_dtype(dtype))


@function
def broadcast_to(
    src: Any, shape: int | Iterable[int], *, out: Any = None, device: DeviceLike = None
) -> Run:
    """`src` repeated along new axes, and along those of size 1, to fill `shape`."""
    call, source = _begin(src, out, device)
    return _spread(call, source, views.integers(shape), source.dtype)


@function
def full(
    shape: int | Iterable[int],
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """An array filled with one value. Its dtype is `dtype`, else `out`'s, else the value's."""
    call, source = _begin(fill_value, out, device)
    wanted = call.out_dtype if dtype is None else as_dtype(dtype)
    if type(fill_value) in (int, float):
        source = np.asarray(fill_value, wanted)
    return _spread(call, source, views.integers(shape), source.dtype if wanted is None else wanted)


@function
def transpose(
    src: Any,
    axes: Iterable[int] | None = None,
    *,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`src` with its axes permuted, or reversed by default."""
    call, source = _begin(src, out, device)
    tensor = call.upload(source)
    view = tensor._view(
        views.transposed(tensor.info, None if axes is None else views.integers(axes))
    )
    return _spread(call, view, view.shape, view.dtype)


def concatenate(
    arrays: Iterable[Any], axis: int = 0, *, out: Any = None, device: DeviceLike = None
) -> Any:
    """The arrays joined along an axis, in their common dtype."""
    call = Call(device, out)
    return _join(call, [call.read(array) for array in arrays], operator.index(axis))


def _join(call: Call, sources: list[Array], axis: int) -> Any:
    infos = tuple(map(info_of, sources))
    info = views.joined(infos, axis)
    result = call.output(info)
    tensors = [call.upload(source, result) for source in sources]
    for tensor, part in zip(tensors, views.slabs(result.info, infos, axis), strict=True):
        call.kernel(CopyKernel, tensor.info, part).run_op(tensor, result._view(part))
    return call.deliver(result)


def stack(
    arrays: Iterable[Any], axis: int = 0, *, out: Any = None, device: DeviceLike = None
) -> Any:
    """Arrays of one shape, joined along a new axis, in their common dtype."""
    call = Call(device, out)
    sources = [call.read(array) for array in arrays]
    if len(shapes := {source.shape for source in sources}) != 1:
        raise ValueError(f"stack needs arrays of one shape, got {brief(sorted(shapes))}")
    axis = views.axis_index(axis, len(sources[0].shape) + 1)
    return _join(call, [source[(*[slice(None)] * axis, None)] for source in sources], axis)


def tile(src: Any, reps: int | Iterable[int], *, out: Any = None, device: DeviceLike = None) -> Any:
    """`src` repeated `reps` times along each axis, with the two lined up at the last axis."""
    (call, source), counts = _begin(src, out, device), views.integers(reps)
    info = views.tiled(info_of(source), counts)
    result = call.output(info)
    tensor = call.upload(source, result)
    for read, written in views.tiles(tensor.info, result.info):
        call.kernel(CopyKernel, read, written).run_op(tensor._view(read), result._view(written))
    return call.deliver(result)


@function
def pad(
    src: Any,
    pad_width: Any,
    mode: str = "constant",
    *,
    constant_values: Any = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
    """`src` with elements added at the ends of its axes, as `numpy.pad` gives. See `PadKernel`.

    Args:
        pad_width: One width, a pair (before, after), a pair for each axis, or a dict from some axes
            to a width or a pair. A negative width removes elements.
        mode: "constant", "edge", "reflect", "symmetric" or "wrap".
        constant_values: What "constant" adds, by default 0: one value, a pair, or a pair for each
            axis.
    """
    call, source = _begin(src, out, device)
    before, after = _widths(pad_width, len(source.shape))
    if constant_values is None:
        return call.finish(PadKernel, source, None, before=before, after=after, mode=mode)
    if mode != "constant":
        raise ValueError(f"constant_values needs the mode 'constant', got {mode!r}")
    values = call.cast(call.read(constant_values, source.dtype), source.dtype)
    if values.shape == ():
        return call.finish(PadKernel, source, values, before=before, after=after)
    # One end at a time, so that the later axes fill the corners.
    pairs, none = _pairs(values, len(before), "constant_values"), (0,) * len(before)
    for axis, (side, widths) in itertools.product(range(len(before)), enumerate((before, after))):
        if widths[axis]:
            ends = [none, none]
            ends[side] = (*none[:axis], widths[axis], *none[axis + 1 :])
            value = pairs[axis, side, ...]
            source = call.compute(PadKernel, source, value, before=ends[0], after=ends[1])
    return _spread(call, source, source.shape, source.dtype)


@function
def shuffle_channels(
    src: Any, *, group: int, axis: int = 1, out: Any = None, device: DeviceLike = None
) -> Run:
    """`src` with an axis cut into `group` equal parts, and those interleaved.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        group: The number of parts. It must divide the length of the axis.
        axis: The axis to shuffle. A negative one counts from the last.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    call = Call(device, out)
    return call.finish(ShuffleChannelsKernel, call.read(src), group=group, axis=axis)


def _begin(src: Any, out: Any, device: DeviceLike) -> tuple[Call, Array]:
    call = Call(device, out)
    return call, call.read(src)


def _spread(call: Call, source: Array, shape: tuple[int, ...], dtype: DType) -> Run:
    info = views.dense(shape, dtype)
    kernel = call.kernel(CopyKernel, info_of(source), info)
    result = call.output(info)
    return Run(call, kernel, [call.upload(source, result), result])


def _widths(given: Any, rank: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if isinstance(given, Mapping):
        named = {views.axis_index(axis, rank): width for axis, width in given.items()}
        given = [_pairs(named.get(axis, 0), 1, "pad_width")[0] for axis in range(rank)] or 0
    pairs = _pairs(given, rank, "pad_width")
    if pairs.dtype.kind not in "iu":
        raise TypeError(f"pad_width must hold integers of at most 64 bits, got {pairs.dtype}")
    before, after = pairs.T.tolist()
    return tuple(before), tuple(after)


def _pairs(given: Any, rank: int, name: str) -> NDArray[Any]:
    try:
        return np.broadcast_to(given, (rank, 2))
    except ValueError:
        raise ValueError(
            f"{name} must be one number, one pair, or a pair for each of {rank} axes, got "
            f"{brief(given)}"
        ) from None
