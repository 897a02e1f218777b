"""Normalization as a row-wise operator."""

from acl_py.kernels.common.row_wise.geometry import (
    RowWalks,
    Stages,
    affine_regions,
    computed_in,
)
from acl_py.kernels.common.row_wise.variants import NORMALIZATION, RowWise
from acl_py.kernels.normalization.config import BY_CHANNEL, NormalizationConfig
from acl_py.strides import Region

_POWERS = {"l1": 1, "l2": 2}


def normalized_axes(config: NormalizationConfig) -> list[int]:
    """The axes of src along which elements depend on one another."""
    if config.operation in BY_CHANNEL:
        return list(range(1 if config.operation == "group" else 2, config.src.rank))
    return [axis % config.src.rank for axis in ((-1,) if config.axes is None else config.axes)]


def _stages(config: NormalizationConfig) -> Stages:
    is_centred = config.operation in ("layer", *BY_CHANNEL)
    return Stages(computed_in(config.src.dtype), centre_by="BY_SUM" if is_centred else None)


def _in_groups(region: Region, groups: int) -> Region:
    """With its channels as two axes: the groups, and the channels of one."""
    start, (batch, channels, *sizes), (pitch, step, *strides), _ = region
    each = channels // groups
    return Region(start, (batch, groups, each, *sizes), (pitch, each * step, step, *strides))


def _walks(config: NormalizationConfig) -> RowWalks:
    regions = affine_regions(config, by_channel=config.operation in BY_CHANNEL)
    if config.operation != "group":
        return RowWalks.over(regions, normalized_axes(config))
    grouped = [_in_groups(each, config.groups) for each in regions]
    return RowWalks.over(grouped, range(2, config.src.rank + 1))


VARIANTS = RowWise(
    NORMALIZATION, _stages, _walks, lambda config: {"POWER": _POWERS.get(config.operation, 0)}
).variants(rereads=True)
