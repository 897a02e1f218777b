"""Pooling: the maximum or the average of each place of a sliding window."""

from typing import Any

from acl_py.kernels.common.sliding import needed, slides
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.pooling.cases import CASES, POSITIONS_CASES
from acl_py.kernels.pooling.config import PoolingConfig, PoolingPositionsConfig
from acl_py.kernels.pooling.numbering import NumberedPart, numbering
from acl_py.kernels.pooling.reference import pooling, pooling_positions
from acl_py.kernels.pooling.variants import VARIANTS
from acl_py.window import Window


def _cropped(config: Any, window: Window) -> tuple[Any, tuple[slice, ...]]:
    """The call that writes `window`, and the part of src that it reads."""
    axes = slides(config, config.src.sizes[2:], config.kernel_size)
    spatial, pads = needed(axes, window.slices[2:])
    cuts = (*window.slices[:2], *spatial)
    outputs = {name: config.operands[name].view(window.slices) for name in config.schema().outputs}
    return config.replace(src=config.src.view(cuts), **outputs, **pads), cuts


class PoolingKernel(Kernel[PoolingConfig]):
    """The maximum or the average of a window that slides over src, which is (N, C, *spatial).

    There are 1 to 3 spatial axes. Along one, tap k of place p is at
    `p * stride + k * dilation - pad_before`. An inferred dst has src's layout.

    A maximum takes every dtype. NaN propagates, -0 is below +0, and padding never wins. A window
    that holds only padding gives -inf, or the lowest integer. `PoolingPositionsKernel` also says
    where each maximum is.

    An average adds its window in row-major order, from +0, and divides once by the count. With a
    count of 0 it is +0. float16 is computed as float32 and rounded once. For the average of a whole
    plane, `mean` is faster and more accurate.

    Attributes of `validate` and `configure`:
        mode: "max" or "average".
        kernel_size: The number of taps. Like the next four, it is an integer for every spatial
            axis, or a tuple with one for each.
        stride: How far apart the places are.
        dilation: How far apart the taps are.
        pad_before: Elements of padding at the start of an axis.
        pad_after: Those at its end.
        ceil_mode: Round the number of places up, so that the last may reach past the padding. It is
            dropped if it would start after src.
        count_include_pad: An average counts the taps in the padding too, but none past it.
    """

    validate, configure = entry_points(PoolingConfig)
    reference = staticmethod(pooling)
    variants = VARIANTS
    cases = CASES

    @classmethod
    def crop(cls, config: PoolingConfig, window: Window) -> Any:
        return _cropped(config, window)[0]


class PoolingPositionsKernel(Kernel[PoolingPositionsConfig]):
    """`PoolingKernel`'s maximum with two outputs: the `values`, and their int64 `positions` in src.

    Of equal maxima, or of NaNs, the first in the window's row-major order wins. A window that holds
    only padding has the position -1.

    Attributes of `validate` and `configure`, beside those of `PoolingKernel`'s window:
        count_from: Position 0 is the start of each "plane" of spatial axes, as in PyTorch, or of
            the whole "tensor", as in ONNX.
        column_major: Within a plane, positions run fastest along the first spatial axis.
    """

    validate, configure = entry_points(PoolingPositionsConfig)
    reference = staticmethod(pooling_positions)
    variants = VARIANTS
    cases = POSITIONS_CASES

    @classmethod
    def crop(cls, config: PoolingPositionsConfig, window: Window) -> PoolingPositionsConfig:
        (part, cuts), steps = _cropped(config, window), numbering(config).strides
        first = sum(cut.start * step for cut, step in zip(cuts, steps, strict=True))
        return NumberedPart(**part.operands, **part.attributes, first=first, steps=steps)
