"""The functions that `CopyKernel` gives. Each makes a new row-major array, and never a view."""

from __future__ import annotations

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from acl_py.dtypes import DType, as_dtype
from acl_py.functions import pieces
from acl_py.functions.repeating import repeatable, run_last
from acl_py.kernels.copy import CopyKernel
from acl_py.tensor_info import TensorInfo

if TYPE_CHECKING:
    from acl_py.functions.call import Array, Call
    from acl_py.runtime.device import Device


@repeatable
def copy(src: Any, *, out: Any = None, device: Device | str | None = None) -> Any:
    """The values of `src`, with every bit kept."""
    call, source = _begin(src, out, device)
    return _spread(call, source, source.shape, source.dtype)


@repeatable
def astype(
    src: Any, dtype: DTypeLike, *, out: Any = None, device: Device | str | None = None
) -> Any:
    """`src` cast to `dtype`. A float that becomes an integer saturates, with NaN as 0."""
    call, source = _begin(src, out, device)
    return _spread(call, source, source.shape, as_dtype(dtype))


def broadcast_to(
    src: Any, shape: int | Iterable[int], *, out: Any = None, device: Device | str | None = None
) -> Any:
    """`src` repeated along new axes, and along those of size 1, to fill `shape`."""
    call, source = _begin(src, out, device)
    return _spread(call, source, _integers(shape), source.dtype)


def full(
    shape: int | Iterable[int],
    fill_value: Any,
    dtype: DTypeLike | None = None,
    *,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """An array filled with one value. Its dtype is `dtype`, else `out`'s, else the value's."""
    call, source = _begin(fill_value, out, device)
    wanted = call.out_dtype if dtype is None else as_dtype(dtype)
    if type(fill_value) in (int, float):
        source = np.asarray(fill_value, wanted)
    return _spread(call, source, _integers(shape), source.dtype if wanted is None else wanted)


def transpose(
    src: Any,
    axes: Iterable[int] | None = None,
    *,
    out: Any = None,
    device: Device | str | None = None,
) -> Any:
    """`src` with its axes permuted, or reversed by default."""
    call, source = _begin(src, out, device)
    tensor = call.upload(source)
    view = tensor._view(_transposed(tensor.info, None if axes is None else _integers(axes)))
    return _spread(call, view, view.shape, view.dtype)


def concatenate(
    arrays: Iterable[Any], axis: int = 0, *, out: Any = None, device: Device | str | None = None
) -> Any:
    """The arrays joined along an axis, in their common dtype."""
    from acl_py.functions.call import Call, info_of

    if not isinstance(arrays, Sequence):
        arrays = list(arrays)
    call = Call(*arrays, out=out, device=device)
    sources, axis = [call.operand(array) for array in arrays], operator.index(axis)
    infos = tuple(map(info_of, sources))
    info = pieces.joined(infos, axis)
    result = call.target_or_empty(info)
    tensors = [call.upload(source, apart_from=result) for source in sources]
    for tensor, part in zip(tensors, pieces.slabs(result.info, infos, axis), strict=True):
        call.kernel(CopyKernel, tensor.info, part).run_op(tensor, result._view(part))
    return call.deliver(result)


def tile(
    src: Any, reps: int | Iterable[int], *, out: Any = None, device: Device | str | None = None
) -> Any:
    """`src` repeated `reps` times along each axis, with the two lined up at the last axis."""
    from acl_py.functions.call import info_of

    (call, source), counts = _begin(src, out, device), _integers(reps)
    info = pieces.tiled(info_of(source), counts)
    result = call.target_or_empty(info)
    tensor = call.upload(source, apart_from=result)
    for read, written in pieces.tiles(tensor.info, result.info):
        call.kernel(CopyKernel, read, written).run_op(tensor._view(read), result._view(written))
    return call.deliver(result)


def _begin(src: Any, out: Any, device: Device | str | None) -> tuple[Call, Array]:
    from acl_py.functions.call import Call

    call = Call(src, out=out, device=device)
    return call, call.operand(src)


def _spread(call: Call, source: Array, shape: tuple[int, ...], dtype: DType) -> Any:
    from acl_py.functions.call import dense, info_of

    info = dense(shape, dtype)
    kernel = call.kernel(CopyKernel, info_of(source), info)
    result = call.target_or_empty(info)
    run_last(kernel, call.upload(source, apart_from=result), result)
    return call.deliver(result)


def _integers(given: Any) -> tuple[int, ...]:
    return tuple(map(operator.index, given if np.iterable(given) else (given,)))


_transposed = functools.lru_cache(maxsize=256)(TensorInfo.transpose)
