"""Calls that break just one of a profile's rules, in corners that chance does not reach."""

import acl_py as acl
from acl_py import TensorInfo

VOLUME, IMAGE = (1, 4, 3, 3, 3), (1, 4, 3, 3)
# The input's shape and layout, the weights' shape, and the attributes.
CONVOLUTIONS = [
    (IMAGE, "nhwc", (9, 4, 1, 1), {"pad_before": 1}),
    (IMAGE, "nhwc", (4, 2, 1, 1), {"groups": 2}),
    (VOLUME, "ndhwc", (4, 2, 1, 1, 1), {"groups": 2}),
    (VOLUME, "ndhwc", (4, 4, 2, 2, 2), {"dilation": 2}),
]


def floats(shape, layout=None):
    return TensorInfo(shape, "float32", layout=layout)


def quantized(shape, layout, weights, attributes, scales=()):
    operands = TensorInfo(shape, "int8", layout=layout), TensorInfo(weights, "int8")
    result = {"scale": floats(scales), "dst_zero": TensorInfo((), "int8")}
    return acl.QuantizedConvolutionKernel.config_type(*operands, **result, **attributes)


def for_acl(config):
    """With dst laid out as src is."""
    dst = config.resolved().dst
    return config.replace(dst=dst.replace(layout=config.src.layout), profile="acl")


def corners():
    convolution = acl.ConvolutionKernel.config_type
    for shape, layout, weights, attributes in CONVOLUTIONS:
        yield convolution(floats(shape, layout), floats(weights), **attributes)
        yield quantized(shape, layout, weights, attributes)
    yield convolution(floats((1, 16, 3, 3)), floats((2, 8, 3, 3)), groups=2)
    relu = acl.Epilogue(activation="relu")
    yield convolution(floats(VOLUME, "ndhwc"), floats((4, 4, 1, 1, 1)), epilogue=relu)
    yield quantized(VOLUME, "ndhwc", (4, 4, 1, 1, 1), {}, scales=(4,))
    row = floats((1, 2, 1, 4)), floats((2, 1, 1, 3))
    yield acl.TransposedConvolutionKernel.config_type(*row, stride=(1, 3), pad_before=(0, 1))


CORNERS = [*map(for_acl, corners())]
