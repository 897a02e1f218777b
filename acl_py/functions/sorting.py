"""Ordering, and searching what is in order."""

import math
import sys
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.functions._support.call import Call, DeviceLike, Run, info_of, out_pair
from acl_py.functions._support.function import function
from acl_py.kernels.search_sorted import SearchSortedKernel
from acl_py.kernels.sort import SortKernel
from acl_py.kernels.top_k import TopKKernel, TopKValuesKernel
from acl_py.runtime.tensor import Tensor
from acl_py.validate import ValidationError

Kind: TypeAlias = Literal["quicksort", "mergesort", "heapsort", "stable"]


def sort(
    src: Any,
    axis: int | None = -1,
    kind: Kind | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """A sorted copy of `src`, as `numpy.sort` gives. NaN is larger than any number.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        axis: With None, all of `src` is sorted into one axis.
        kind: Like `stable`, it changes nothing: the sort is always stable.
        descending: Put the largest first. Equal elements still keep their order.
        out: Receives the result. It may overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.
    """
    return _sort("values", Call(device, out), src, axis, kind, descending)


def argsort(
    src: Any,
    axis: int | None = -1,
    kind: Kind | None = None,
    *,
    stable: bool | None = None,
    descending: bool = False,
    out: Any = None,
    device: DeviceLike = None,
) -> Any:
    """The int64 positions that would sort `src`, as a stable `numpy.argsort` gives. See `sort`."""
    return _sort("positions", Call(device, out), src, axis, kind, descending)


def _sort(
    wanted: str, call: Call, src: Any, axis: int | None, kind: Kind | None, descending: bool
) -> Any:
    if kind not in (None, *get_args(Kind)):
        raise ValueError(f"kind is None or one of {get_args(Kind)}, got {kind!r}")
    source = call.read(src)
    if axis is None or (wanted == "positions" and not source.shape):
        source = call.flatten(source)
    attributes = {"axis": -1 if axis is None else axis, "descending": descending}
    kernel = call.kernel(SortKernel, info_of(source), **attributes)
    infos = {"values": kernel.config.values, "positions": kernel.config.positions}
    outputs = {
        name: call.output(info) if name == wanted else Tensor.empty(info, device=call.device)
        for name, info in infos.items()
    }
    kernel.run_op(call.upload(source, outputs[wanted]), *outputs.values())
    return call.deliver(outputs[wanted])


@function
def top_k(
    src: Any,
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    out: tuple[Any, Any] | None = None,
    device: DeviceLike = None,
) -> Run:
    """The k largest or smallest elements along an axis, best first, and their int64 positions.

    Args:
        src: A NumPy array, a list, a Tensor or a pyopencl array.
        out: A pair that receives the values and the positions. Either may be None, and either may
            overlap `src`, at the cost of a copy.
        device: By default, that of the arguments, or else `Device.default()`.

    The other arguments are `TopKKernel`'s attributes.
    """
    call = Call(device, *out_pair(out))
    source, attributes = call.read(src), {"k": k, "axis": axis, "largest": largest}
    try:
        return call.finish(TopKValuesKernel, source, **attributes)
    except ValidationError as refusal:  # its rule ids are TopKKernel's
        status = TopKKernel.validate(info_of(source), k=k, axis=axis, largest=largest)
        raise ValidationError(refusal.status if status else status) from None


@function
def search_sorted(
    sorted_sequence: Any,
    values: Any,
    *,
    right: bool = False,
    out_dtype: DTypeLike | None = None,
    out: Any = None,
    device: DeviceLike = None,
) -> Run:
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
    call = Call(device, out)
    sequence = call.read(sorted_sequence)
    if type(values) is int and not -(2**63) <= values < 2**64:
        values = _stand_in(values, as_dtype(sequence.dtype), downward=bool(right))
    wanted = call.read(values)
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
