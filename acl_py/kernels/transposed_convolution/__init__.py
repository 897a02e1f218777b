"""TransposedConvolution: a convolution's gradient, which upsamples."""

from acl_py.kernels.common import product
from acl_py.kernels.convolution.geometry import uncut_axes
from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.transposed_convolution import geometry
from acl_py.kernels.transposed_convolution.cases import CASES
from acl_py.kernels.transposed_convolution.config import TransposedConvolutionConfig
from acl_py.kernels.transposed_convolution.reference import reference


class TransposedConvolutionKernel(Kernel[TransposedConvolutionConfig]):
    """`dst = epilogue(conv_transpose(src, weight) + bias)`, as ONNX's ConvTranspose.

    src is (N, C, *spatial) and weight is (C, out_channels / groups, *window). Tap t of input i
    reaches place `i * stride + t * dilation - pad_before`. Each result is a dot product as in
    `ConvolutionKernel`, over the taps whose phase in the stride reaches it. One of those that falls
    outside the input is a term whose input is +0. Each phase is a launch of its own.

    Attributes of `validate` and `configure`:
        stride, dilation: An integer for all spatial axes, or one for each, like the next three.
        pad_before, pad_after: How much is trimmed from each end of the result.
        output_padding: How much is added to its end before that.
        groups: Each group of input channels gives its own group of output channels.
        epilogue: An `Epilogue`, or None.
    """

    validate, configure = entry_points(TransposedConvolutionConfig)
    reference = staticmethod(reference)
    variants = product.variants(geometry.products, slides=True)
    cases = CASES
    uncut_axes = staticmethod(uncut_axes)
    crop = staticmethod(geometry.cropped)
