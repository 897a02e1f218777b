"""Cached descriptions of views, such as those that make a tiling out of plain copies."""

import functools
import itertools
import operator
from typing import Any

import numpy as np

from acl_py.display.text import brief
from acl_py.dtypes import DType
from acl_py.kernels.common.addressing import broadcast_to
from acl_py.tensor_info import MAX_RANK, TensorInfo

KEPT = 256  # entries in each cache of the functions
_cached = functools.lru_cache(maxsize=KEPT)

transposed = _cached(TensorInfo.transpose)


def axis_index(axis: Any, rank: int) -> int:
    """An axis, counted from the first. NumPy's own check overflows on a huge one."""
    if not hasattr(axis, "__index__") or np.ndim(axis):
        raise TypeError(f"axis must be an integer, got {brief(axis)}")
    if not -rank <= (index := operator.index(axis)) < rank:
        raise np.exceptions.AxisError(index, rank)
    return index % rank


def integers(given: Any) -> tuple[int, ...]:
    """Several, or one alone."""
    return tuple(map(operator.index, given if np.iterable(given) else (given,)))


@_cached
def dense(shape: tuple[int, ...], dtype: DType, offset: int = 0) -> TensorInfo:
    return TensorInfo(shape, dtype, offset=offset)


@_cached
def stretched(info: TensorInfo, shape: tuple[int, ...]) -> TensorInfo:
    """`info` as a broadcast view. If it cannot be one it is left for a rule to refuse."""
    pairs = zip(reversed(info.shape), reversed(shape), strict=False)
    if info.shape == shape or info.rank > len(shape) or any(n not in (1, m) for n, m in pairs):
        return info
    region = broadcast_to(info.region, shape)
    return TensorInfo(shape, info.dtype, strides=region.strides, offset=region.start)


@_cached
def joined(infos: tuple[TensorInfo, ...], axis: int) -> TensorInfo:
    """The result of a concatenation."""
    if not infos:
        raise ValueError("concatenate needs at least one array")
    first, axis = infos[0].sizes, axis_index(axis, infos[0].rank)
    before, after = first[:axis], first[axis + 1 :]
    for at, shape in enumerate(info.sizes for info in infos):
        if (len(shape), shape[:axis], shape[axis + 1 :]) != (len(first), before, after):
            raise ValueError(
                f"array {at} has shape {shape} and array 0 has {first}, but they may differ only "
                f"along axis {axis}"
            )
    shape = (*before, sum(info.sizes[axis] for info in infos), *after)
    return TensorInfo(shape, np.result_type(*{info.dtype for info in infos}))


@_cached
def slabs(dst: TensorInfo, infos: tuple[TensorInfo, ...], axis: int) -> tuple[TensorInfo, ...]:
    """The part of a concatenation that each input fills."""
    edges = itertools.accumulate((info.sizes[axis] for info in infos), initial=0)
    before = (slice(None),) * (axis % dst.rank)
    return tuple(dst.view((*before, slice(*ends))) for ends in itertools.pairwise(edges))


@_cached
def tiled(src: TensorInfo, reps: tuple[int, ...]) -> TensorInfo:
    """The result of a tiling."""
    if min(reps, default=0) < 0:
        raise ValueError(f"reps cannot be negative, got {reps}")
    pairs = itertools.zip_longest(reversed(src.sizes), reversed(reps), fillvalue=1)
    return TensorInfo([size * count for size, count in pairs][::-1], src.dtype)


@_cached
def tiles(src: TensorInfo, dst: TensorInfo) -> tuple[tuple[TensorInfo, TensorInfo], ...]:
    """Views to read and to write, in which each axis is split into repeats and one tile.

    One pair does it all, unless that makes too many axes. The shortest are then looped over.
    """
    if dst.size == 0:
        return ()
    sizes = (1,) * (dst.rank - src.rank) + src.sizes
    source, target = broadcast_to(src.region, sizes), dst.region
    axes = []  # each one's size, and its strides in src and dst
    for size, total, read, written in zip(
        sizes, target.shape, source.strides, target.strides, strict=True
    ):
        axes += [(total // size, 0, size * written), (size, read, written)]
    axes.sort(reverse=True)
    kept, looped = axes[:MAX_RANK], axes[MAX_RANK:]

    def view(side: int, start: int, index: tuple[int, ...]) -> TensorInfo:
        start += sum(at * axis[side] for at, axis in zip(index, looped, strict=True))
        shape, strides = ([axis[column] for axis in kept] for column in (0, side))
        return TensorInfo(shape, src.dtype, strides=strides, offset=start)

    indices = itertools.product(*(range(size) for size, _, _ in looped))
    return tuple((view(1, source.start, at), view(2, target.start, at)) for at in indices)
