"""Convolution over 1 to 3 spatial axes, of floats and of 8-bit integers."""

from acl_py.kernels.common import product
from acl_py.kernels.convolution import geometry
from acl_py.kernels.convolution.cases import CASES, QUANTIZED_CASES
from acl_py.kernels.convolution.config import ConvolutionConfig, QuantizedConvolutionConfig
from acl_py.kernels.convolution.reference import quantized_reference, reference
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points


class ConvolutionKernel(Kernel[ConvolutionConfig]):
    """`dst = epilogue(conv(src, weight) + bias)`, as PyTorch's `conv2d` and ONNX's Conv.

    src is (N, C, *spatial) and weight is (out_channels, C / groups, *window), each in any layout.
    Channels last is the fastest. Each result is a dot product as in `MatMulKernel`, over the
    window's positions in row-major order, with the group's input channels innermost. A padded
    position is a term whose input is +0. No buffer of windows is made. With
    `configure(..., constants={"weight": tensor})`, a variant that packs the weights does so once.

    Attributes of `validate` and `configure`:
        stride, dilation, pad_before, pad_after: An integer for all spatial axes, or one for each.
        groups: Each group of input channels gives its own group of output channels.
        epilogue: An `Epilogue`, or None.
    """

    validate, configure = entry_points(ConvolutionConfig)
    reference = staticmethod(reference)
    variants = product.variants(geometry.products, slides=True, has_depthwise=True)
    cases = CASES
    uncut_axes = staticmethod(geometry.uncut_axes)
    crop = staticmethod(geometry.cropped)


class QuantizedConvolutionKernel(Kernel[QuantizedConvolutionConfig]):
    """`conv(src - src_zero, weight - weight_zero) + bias` of 8-bit integers, perhaps requantised.

    Shapes and attributes are those of `ConvolutionKernel`, and a padded position holds the zero
    point. The sum and its requantisation are those of `QuantizedMatMulKernel`. `bias`,
    `weight_zero` and `scale` have one value, or one for each output channel.
    """

    validate, configure = entry_points(QuantizedConvolutionConfig)
    reference = staticmethod(quantized_reference)
    variants = product.variants(geometry.products, slides=True)
    cases = QUANTIZED_CASES
    uncut_axes = staticmethod(geometry.uncut_axes)
    crop = staticmethod(geometry.cropped)
