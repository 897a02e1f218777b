"""What Arm Compute Library needs of a convolution.

After ACL 52.3's CLDepthwiseConvolutionLayer, CLConv3D, and ClConv2d without fast math.
"""

from acl_py.kernels.common import acl
from acl_py.kernels.common.acl_layouts import NDHWC, NHWC, channels_last, layout_rules
from acl_py.kernels.common.sliding import PerAxis, Spatial, ascending, per_axis
from acl_py.validate import Attribute, Operand, Rule, function
from acl_py.validate.terms import Term

src, weight = Operand("src"), Operand("weight")

_Sizes = tuple[int, ...]
# The image, the weights and the pad of two well-known layers.
_ALWAYS_DIRECT = (((27, 27), (128, 48, 5, 5), 2), ((224, 224), (64, 3, 3, 3), 1))
_WINOGRAD_WINDOWS = ((3, 3), (1, 3), (3, 1), (1, 5), (5, 1))
_WINOGRAD_CHANNELS = 16
_LARGEST_WITHOUT_FFT = 5
_MOST_DIRECT_OUTPUTS = 8  # channels, in nhwc
_SPLIT = "split it into a convolution for each group"


def _is_one_tile(image: _Sizes, window: _Sizes, places: _Sizes) -> bool:
    tile = 2 if max(window) == 3 and max(image) <= 4 else 4
    return all(n <= (1 if taps == 1 else tile) for n, taps in zip(places, window, strict=True))


@function
def _nchw_method(
    shape: _Sizes, weights: _Sizes, result: _Sizes, dtype: object, *attributes: PerAxis
) -> str:
    """How ACL would compute it, if it has groups. ACL chooses without looking at them."""
    stride, dilation, before, after = (per_axis(each, 2) for each in attributes)
    image, window, pads = shape[2:], weights[2:], (*before, *after)
    if stride == (1, 1) and len(set(pads)) == 1 and (image, weights, pads[0]) in _ALWAYS_DIRECT:
        return "direct"
    if stride != (1, 1) or dilation != (1, 1) or dtype != "float32":
        return "gemm"
    halves = tuple(taps // 2 for taps in window) * 2
    is_large = window[0] == window[1] > _LARGEST_WITHOUT_FFT
    if is_large and pads == halves and result[2:] == image and shape[1] > result[1]:
        return "fft"
    is_winograd = shape[1] == _WINOGRAD_CHANNELS and window in _WINOGRAD_WINDOWS
    pads_fit = all(pad <= half for pad, half in zip(pads, halves, strict=True))
    fits = is_winograd and pads_fit and _is_one_tile(image, window, result[2:])
    return "winograd" if fits else "gemm"


class _Layer:
    """The terms and rules that a convolution of floats and a quantised one share."""

    def __init__(self, op: str, axes: Spatial, groups: Term, result: Term) -> None:
        is_image = acl.image_rule(op, (src.rank == 4) | NDHWC)
        channels = src.shape[1].named("in_channels", given=is_image)
        self.is_depthwise = (groups > 1) & (groups == channels)
        is_grouped = (groups > 1) & (groups != channels)
        self.is_grouped = is_grouped & ~channels_last(src)
        how = axes.stride, axes.dilation, axes.pad_before, axes.pad_after
        method = _nchw_method(src.shape, weight.shape, result, src.dtype, *how)
        self.method = method.named("acl_method", given=is_image)
        is_dense = ascending(axes.dilation, 1)
        is_pointwise = (weight.shape[2:] == (1, 1)) & ascending(axes.stride, 1)
        is_direct = src.dtype.isin(acl.FLOATS) & is_dense & (result[1] <= _MOST_DIRECT_OUTPUTS)
        self.rules = (
            is_image,
            acl.observed(
                f"acl.{op}.nhwc-groups",
                NHWC.implies(~is_grouped),
                why=f"in nhwc, ACL has one group or one for each channel; use nchw, or {_SPLIT}",
            ),
            acl.observed(
                f"acl.{op}.nhwc-pads",
                (NHWC & is_pointwise & ~self.is_depthwise & ~is_direct).implies(
                    ascending(axes.pad_before, 0) & ascending(axes.pad_after, 0)
                ),
                why="in nhwc, ACL's method for a window of 1 by 1 cannot pad; pad beforehand",
            ),
            acl.observed(
                f"acl.{op}.volume-dilation",
                NDHWC.implies(is_dense),
                why="ACL has no dilation in 3-D; put zeros between the weights",
            ),
            acl.read(
                f"acl.{op}.volume-groups",
                NDHWC.implies(groups == 1),
                why=f"ACL has no groups in 3-D; {_SPLIT}",
            ),
            *layout_rules(op),
        )


def acl_rules(axes: Spatial, groups: Term, result: Term) -> tuple[Rule, ...]:
    layer = _Layer("convolution", axes, groups, result)
    return (
        acl.float_rule("convolution", src),
        *layer.rules,
        acl.observed(
            "acl.convolution.groups",
            layer.is_grouped.implies(layer.method.isin(("gemm", "fft"))),
            why=f"for these shapes ACL picks a method that has no groups; {_SPLIT}",
        ),
        acl.hazard(
            "acl.convolution.fft-groups",
            layer.is_grouped.implies(layer.method != "fft"),
            why=f"for these shapes ACL picks its FFT, which is never told the groups; {_SPLIT}",
        ),
        acl.read(
            "acl.convolution.volume-epilogue",
            NDHWC.implies(Attribute("epilogue") == None),  # noqa: E711 - this builds a term
            why="ACL has no activation in 3-D; apply it afterwards",
        ),
        *acl.epilogue_rules("convolution"),
    )


def acl_quantized_rules(axes: Spatial, groups: Term, result: Term) -> tuple[Rule, ...]:
    """Weights with several scales or zero points stand for QSYMM8_PER_CHANNEL."""
    op, scale, dst = "quantized_convolution", Operand("scale"), Operand("dst")
    layer = _Layer(op, axes, groups, result)
    per_channel = (acl.varies(scale) | acl.varies(Operand("weight_zero"))).named("per_channel")
    is_direct = NDHWC | (~NHWC & ~layer.is_depthwise & (layer.method == "direct"))
    is_plain = (src.dtype == "int8") & ~Operand("bias").given & ~per_channel
    return (
        *layer.rules,
        acl.observed(
            f"acl.{op}.result",
            dst.dtype == src.dtype,
            why="ACL's convolution requantises to the input's dtype; give it a scale and a zero "
            "point for that dtype",
        ),
        acl.weights_rule(op, src.dtype, weight.dtype, per_channel),
        acl.observed(
            f"acl.{op}.per-channel",
            per_channel.implies(~is_direct),
            why="for these shapes ACL picks its direct method, which takes one scale; "
            "quantise these weights per tensor",
        ),
        acl.observed(
            f"acl.{op}.groups",
            layer.is_grouped.implies(is_plain & (layer.method == "gemm")),
            why="unless it is depthwise, ACL has groups only for int8 with one scale and no bias, "
            f"and not in its direct method; {_SPLIT}",
        ),
    )
