"""Functions whose results' sizes depend on the data. Each waits to read one count."""

import math
from typing import Any

import numpy as np

from acl_py.dtypes import BOOL
from acl_py.functions import reduction
from acl_py.functions._support.call import Call, DeviceLike, Run
from acl_py.functions._support.function import function
from acl_py.functions._support.views import axis_index, dense
from acl_py.functions.creation import arange
from acl_py.functions.cumulative import cumsum
from acl_py.functions.elementwise import (
    add,
    equal,
    floor_divide,
    logical_and,
    logical_or,
    multiply,
    not_equal,
    remainder,
    subtract,
)
from acl_py.functions.indexing import scatter_elements, take
from acl_py.functions.sorting import search_sorted
from acl_py.kernels.gather import GatherKernel
from acl_py.kernels.sort import SortKernel
from acl_py.runtime.tensor import Tensor

_MOST_SLICES = math.isqrt(2**63)  # so that two ranks fit in an int64


def nonzero(src: Any, *, device: DeviceLike = None) -> tuple[Any, ...]:
    """The int64 indices of the elements that are not zero, as an array for each axis.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array, with at least one axis.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    call = Call(device)
    source = call.read(src)
    if not source.shape:
        raise ValueError("a scalar has no axis to give indices along: give it shape (1,)")
    flat, indices = _true_positions(call, call.upload(source)), []
    for size in source.shape[:0:-1]:
        indices.append(remainder(flat, size))
        flat = floor_divide(flat, size)
    return call.deliver_all(flat, *reversed(indices))


@function
def compress(
    condition: Any, src: Any, axis: int | None = None, *, out: Any = None, device: DeviceLike = None
) -> Run:
    """The slices of `src` along an axis where `condition` is not zero, as `numpy.compress` gives.

    Args:
        condition: One axis. If it is shorter than the axis of `src`, the rest count as zero.
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: With None, `condition` runs through all of `src` in row-major order.
        out: Receives the result, and needs its shape. It may overlap an input.
        device: By default, that of the arguments, or else `Device.default()`.

    Raises:
        IndexError: `condition` is true beyond the end of the axis.
    """
    call = Call(device, out)
    mask, source = call.read(condition), call.read(src)
    if len(mask.shape) != 1:
        raise ValueError(f"condition needs one axis, got shape {mask.shape}")
    if axis is None or not source.shape:
        source = call.flatten(source)
    axis = axis_index(0 if axis is None else axis, len(source.shape))
    bounds = "raise" if mask.shape[0] > source.shape[axis] else "skip"  # which waits for nothing
    picks = _true_positions(call, call.upload(mask))
    return call.finish(GatherKernel, source, picks, axis=axis, bounds=bounds)


def unique(
    src: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    device: DeviceLike = None,
) -> Any:
    """The distinct elements of `src` in rising order, as `numpy.unique` gives.

    Of equal elements, such as -0 and +0, the first is kept with its bits. With any of the three
    flags the result is a tuple, in their order.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        return_index: Also give where each first occurs.
        return_inverse: Also give, for each element or slice of `src`, its place in the result.
        return_counts: Also give how often each occurs.
        axis: Find the distinct slices along this axis, compared element by element.
        equal_nan: Whether all NaNs count as one element. As in NumPy, a slice of an array of
            several axes equals no other if it holds a NaN.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    call = Call(device)
    source = call.read(src)
    whole = call.upload(call.flatten(source) if axis is None else source)
    along = 0 if axis is None else axis_index(axis, len(whole.shape))
    others = [each for each in range(len(whole.shape)) if each != along]
    length, width = whole.shape[along], math.prod(whole.shape[each] for each in others)
    columns = call.upload(call.reshape(whole.transpose((*others, along)), (width, length)))

    keys, order = _sort(_one_key(call, columns))
    changes = _changes(keys)
    if whole.dtype.kind == "f" and (others or not equal_nan):
        has_nan = reduction.any(not_equal(columns, columns), axis=0)
        changes = logical_or(changes, take(has_nan, order[1:], bounds="skip"))
    groups = _group_numbers(call, changes, keys.shape)
    count = int(groups[-1].numpy()) + 1 if length else 0
    edges = search_sorted(groups, arange(count + 1, dtype=groups.dtype, device=call.device))

    first = take(order, edges[:-1], bounds="skip")
    results = [take(whole, first, along, bounds="skip"), *([first] if return_index else [])]
    if return_inverse:
        inverse = _unsort(call, groups, order)
        results.append(call.reshape(inverse, source.shape) if axis is None else inverse)
    if return_counts:
        results.append(subtract(edges[1:], edges[:-1]))
    delivered = call.deliver_all(*results)
    return delivered if len(delivered) > 1 else delivered[0]


def _true_positions(call: Call, mask: Tensor) -> Tensor:
    """Number k, counted from 0, is where the running count of true elements first exceeds k."""
    size = mask.info.size
    running = cumsum(call.cast(mask, BOOL), dtype="int32" if size < 2**31 else "int64")
    count = int(running[-1].numpy()) if size else 0
    positions: Tensor = search_sorted(
        running, arange(count, dtype=running.dtype, device=call.device), right=True
    )
    return positions


@function
def _sort(keys: Tensor) -> Run:
    call = Call(None, None, None)
    return call.finish(SortKernel, call.read(keys))


def _changes(keys: Tensor) -> Any:
    """Whether each of some sorted keys differs from the next, with all NaNs equal."""
    earlier = keys[..., :-1]
    differs = not_equal(earlier, keys[..., 1:])
    return logical_and(differs, equal(earlier, earlier)) if keys.dtype.kind == "f" else differs


def _group_numbers(call: Call, changes: Tensor, shape: tuple[int, ...]) -> Tensor:
    """For each sorted key, how many distinct ones are below it."""
    groups = Tensor.empty(dense(shape, np.dtype("int64")), device=call.device)
    call.copy(np.zeros((), groups.dtype), groups[..., :1])
    cumsum(changes, -1, out=groups[..., 1:])
    return groups


def _unsort(call: Call, values: Tensor, order: Tensor) -> Tensor:
    placed = Tensor.empty(values.info, device=call.device)
    scatter_elements(placed, order, values, -1, bounds="skip", ordered=False, out=placed)
    return placed


def _one_key(call: Call, columns: Tensor) -> Tensor:
    """A key for each slice that sorts as the slice does. `columns[:, i]` is slice i.

    Each round replaces every column by its elements' ranks, and joins the columns in pairs.
    """
    width, length = columns.shape
    if width == 0:
        return call.upload(np.zeros(length, BOOL))
    if width > 1 and length > _MOST_SLICES:
        raise ValueError(f"unique compares at most {_MOST_SLICES} slices, got {length}")
    while (pairs := len(columns) // 2) > 0:
        keys, order = _sort(columns)
        ranks = _unsort(call, _group_numbers(call, _changes(keys), keys.shape), order)
        columns = multiply(ranks[::2], length)
        add(columns[:pairs], ranks[1::2], out=columns[:pairs])
    return columns[0]
