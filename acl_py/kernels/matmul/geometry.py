"""A matrix product's operands as matrices, with vectors given the axis that they lack."""

import math
from typing import Any

from acl_py.kernels.common.addressing import Walk, broadcast_to, part
from acl_py.kernels.common.product.geometry import (
    DST,
    DST_ZERO,
    LHS,
    LHS_ZERO,
    RHS,
    RHS_ZERO,
    Product,
    names,
    operands,
)
from acl_py.strides import Region
from acl_py.tensor_info import TensorInfo
from acl_py.window import Window

# The operand to whose shape each broadcasts, if that is not dst.
_LIKE = {LHS: LHS, LHS_ZERO: LHS, RHS: RHS, RHS_ZERO: RHS}


def products(config: Any) -> list[Product]:
    infos, regions = operands(config), []
    for operand in list(names(config))[:DST_ZERO]:
        like = _LIKE.get(operand, DST)
        own = infos[operand].region if operand in infos else Region(0, (), ())
        region = broadcast_to(own, infos[like].sizes)
        if config.rhs.rank == 1 and like != LHS:
            region = _with_axis(region, 0)
        if config.lhs.rank == 1 and like != RHS:
            region = _with_axis(region, 1)
        regions.append(region)
    return [Product(tuple(_stacked(regions)))]


def _stacked(regions: list[Region]) -> list[Region]:
    """A batch that shares its rhs is one tall matrix, if its rows are evenly spaced."""
    shared = [at for at in range(len(regions)) if _LIKE.get(at) == RHS]
    if math.prod(regions[RHS].shape[:-2]) != 1 or 0 in (rows := regions[DST].shape[:-1]):
        return regions
    own = [regions[DST] if at in shared else each for at, each in enumerate(regions)]
    walk = Walk.over(*(broadcast_to(part(each, slice(-1)), rows) for each in own))
    if len(walk.axes) != 1:
        return regions
    return [
        part(each, slice(-2, None))
        if at in shared
        else Region(start, (walk.count, each.shape[-1]), (pitch, each.strides[-1]))
        for at, (each, start, pitch) in enumerate(
            zip(regions, walk.starts, walk.axes[0].strides, strict=True)
        )
    ]


def cropped(config: Any, window: Window) -> Any:
    """A window needs its rows of lhs and its columns of rhs, whole."""
    batch, whole = list(window.slices), slice(None)
    columns = [batch.pop()] if config.rhs.rank > 1 else []
    rows = [batch.pop()] if config.lhs.rank > 1 else []
    cuts = {LHS: [*batch, *rows, whole], RHS: [*batch, whole, *columns], DST: [*window.slices]}
    infos = {o: info for o, info in operands(config).items() if o != DST_ZERO}
    parts = {names(config)[o]: _part(info, cuts[_LIKE.get(o, DST)]) for o, info in infos.items()}
    return config.replace(**parts | {"dst": config.dst.view(window.slices)})


def _part(info: TensorInfo, cuts: list[slice]) -> TensorInfo:
    """Cut as the last of `cuts` say, except along an axis that is broadcast."""
    pairs = zip(info.shape, cuts[len(cuts) - info.rank :], strict=True)
    return info.view(tuple(slice(None) if size == 1 else cut for size, cut in pairs))


def _with_axis(region: Region, inner: int) -> Region:
    """With an axis of size 1 that has `inner` axes after it."""
    start, shape, strides, _ = region
    at = len(shape) - inner
    return Region(start, (*shape[:at], 1, *shape[at:]), (*strides[:at], 0, *strides[at:]))
