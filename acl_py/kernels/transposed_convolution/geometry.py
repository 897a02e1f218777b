"""A transposed convolution as an ordinary one for each phase of the stride, on views."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from acl_py.kernels.common.product.geometry import DST, RHS, Product, Taps
from acl_py.kernels.common.sliding import Slide, slides
from acl_py.kernels.convolution.geometry import channels_last, regions, with_channels
from acl_py.kernels.transposed_convolution.config import TransposedConvolutionConfig
from acl_py.strides import Region
from acl_py.window import Window


class _Phase(NamedTuple):
    """Along one axis: some places of dst, the taps that reach them, and where those read src."""

    places: range
    window: range
    taps: Taps


@functools.lru_cache(maxsize=1)  # each variant asks
def products(config: TransposedConvolutionConfig) -> list[Product]:
    start, (groups, outputs, *window, inputs), (apart, step, *strides, pitch), _ = channels_last(
        config.weight.region, 0, config.groups
    )
    weight = Region(start, (groups, inputs, *window, outputs), (apart, pitch, *strides, step))
    whole, sizes = regions(config, weight), config.dst.sizes[2:]
    axes = slides(config, config.src.sizes[2:], tuple(window))
    reached = [[*_phases(axis, size)] for axis, size in zip(axes, sizes, strict=True)]
    phases = list(itertools.product(*reached))
    if sum(math.prod(len(each.places) for each in phase) for phase in phases) < math.prod(sizes):
        # Places that no tap reaches get the bias alone.
        phases.insert(0, tuple(_Phase(range(size), range(0), Taps(0, 0, 0)) for size in sizes))
    return [_product(whole, phase) for phase in phases]


def _phases(axis: Slide, size: int) -> Iterator[_Phase]:
    common = math.gcd(axis.stride, axis.dilation)
    period = axis.stride // common
    for tap in range(min(axis.window, period)):
        steps, place = divmod(tap * axis.dilation - axis.pad_before, axis.stride)
        if place < size:
            taps = Taps(-steps, 1, -axis.dilation // common)
            yield _Phase(range(place, size, axis.stride), range(tap, axis.window, period), taps)


def _product(whole: Sequence[Region], phase: Sequence[_Phase]) -> Product:
    (places, window, taps), views = zip(*phase, strict=True), list(whole)
    views[DST], views[RHS] = _spatial_view(whole[DST], places), _spatial_view(whole[RHS], window)
    return Product(tuple(views), taps)


def _spatial_view(region: Region, cuts: Sequence[range]) -> Region:
    start, shape, strides, _ = region
    pairs = list(zip(cuts, strides[2:-1], strict=True))
    return Region(
        start + sum(cut.start * stride for cut, stride in pairs),
        (*shape[:2], *map(len, cuts), shape[-1]),
        (*strides[:2], *(cut.step * stride for cut, stride in pairs), strides[-1]),
    )


def cropped(config: TransposedConvolutionConfig, window: Window) -> TransposedConvolutionConfig:
    """The rest of the result is trimmed away, like the pads."""
    images, channels, *places = window.slices
    axes = zip(slides(config, config.dst.sizes[2:], 1), places, strict=True)
    pads = [
        (axis.pad_before + cut.start, axis.pad_after + axis.size - cut.stop) for axis, cut in axes
    ]
    before, after = zip(*pads, strict=True)
    weight = config.weight if config.groups > 1 else config.weight.view((slice(None), channels))
    part: TransposedConvolutionConfig = with_channels(config, window)
    return part.replace(
        src=config.src.view(images), weight=weight, pad_before=before, pad_after=after
    )
