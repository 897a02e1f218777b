"""A convolution as a matrix product for each group, of the windows by the weights."""

from typing import Any

from acl_py.kernels.common.addressing import broadcast_to
from acl_py.kernels.common.product.geometry import (
    BIAS,
    DST_ZERO,
    RHS,
    RHS_ZERO,
    SCALE,
    Product,
    Taps,
    names,
    operands,
)
from acl_py.kernels.common.sliding import needed, slides
from acl_py.strides import Region
from acl_py.window import Window


def products(config: Any) -> list[Product]:
    weight = channels_last(config.weight.region, 0, config.groups)
    axes = slides(config, config.src.sizes[2:], config.weight.sizes[2:])
    taps = tuple(Taps(-axis.pad_before, axis.stride, axis.dilation) for axis in axes)
    return [Product(regions(config, weight), taps)]


def regions(config: Any, weight: Region) -> tuple[Region, ...]:
    """The operands as a Product has them."""
    infos, shape = operands(config), config.dst.sizes
    whole = [config.dst.region, config.src.region]
    for operand in list(names(config))[BIAS:DST_ZERO]:
        own = infos[operand].region if operand in infos else Region(0, (), ())
        start, _, (stride,), _ = broadcast_to(own, shape[1:2])
        whole.append(Region(start, shape, (0, stride, *[0] * len(shape[2:]))))
    grouped = [channels_last(each, 1, config.groups) for each in whole]
    return (*grouped[:RHS], weight, *grouped[RHS:])


def channels_last(region: Region, axis: int, groups: int) -> Region:
    """As (groups, the other of its first two axes, *spatial, this axis within a group)."""
    start, shape, strides, _ = region
    size, other = shape[axis] // groups, 1 - axis
    return Region(
        start,
        (groups, shape[other], *shape[2:], size),
        (size * strides[axis], strides[other], *strides[2:], strides[axis]),
    )


def uncut_axes(config: Any) -> tuple[int, ...]:
    return (1,) if config.groups > 1 else ()


def cropped(config: Any, window: Window) -> Any:
    images, channels, *places = window.slices
    cuts, pads = needed(slides(config, config.src.sizes[2:], config.weight.sizes[2:]), places)
    src = config.src.view((images, slice(None), *cuts))
    return with_channels(config, window).replace(
        src=src, weight=config.weight.view(channels), **pads
    )


def with_channels(config: Any, window: Window) -> Any:
    """With dst cropped, and each operand that has a value for each of its channels."""
    parts = {
        names(config)[operand]: info.view(window.slices[1])
        for operand, info in operands(config).items()
        if operand in (BIAS, RHS_ZERO, SCALE) and info.size != 1
    }
    return config.replace(dst=config.dst.view(window.slices), **parts)
