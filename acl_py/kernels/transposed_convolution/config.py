"""TransposedConvolution's operands, attributes and rules."""

from types import MappingProxyType

import attrs

from acl_py.kernels.common.epilogue import Epilogue
from acl_py.kernels.common.sliding import LONGEST, PerAxis, ascending
from acl_py.kernels.convolution.config import FLOAT_DEVICE_RULES, Layer, bias, float_rules, src
from acl_py.kernels.transposed_convolution.profiles import acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Config,
    MayBeConstant,
    OptionalInput,
    Output,
    Rule,
    elementwise,
    inferred,
)


@elementwise
def _reach(size: int, window: int, stride: int, dilation: int, output_padding: int) -> int:
    return (size - 1) * stride + (window - 1) * dilation + 1 + output_padding


@elementwise
def _trimmed(size: int, before: int, after: int) -> int:
    return size - before - after


_layer = Layer("transposed_convolution")
_axes = _layer.spatial
_output_padding = _axes.attribute("output_padding", 0)
_full = _reach(_axes.sizes, _layer.window, _axes.stride, _axes.dilation, _output_padding).named(
    "full_shape"
)
_places = _trimmed(_full, _axes.pad_before, _axes.pad_after).named("trimmed_shape")
_is_indexable = Rule(
    "transposed_convolution.full-size",
    ascending(_full, LONGEST),
    why="before it is trimmed, a spatial axis of the result must be shorter than 2**31",
    basis="limit",
)
_pads_fit = Rule(
    "transposed_convolution.pads-fit",
    ascending(0, _places),
    why="the pads are trimmed from the result, so they cannot be longer than it",
)
_out_channels = (_layer.weight_size(1, "weight.shape[1]") * _layer.groups).named("out_channels")
_shape = (src.shape[:1] + (_out_channels,) + _places).named(  # noqa: RUF005 - these are terms
    "result_shape", given=(_is_indexable, _pads_fit)
)


@attrs.frozen
class TransposedConvolutionConfig(Config):
    """One call of `TransposedConvolutionKernel`."""

    op = "transposed_convolution"
    rules = (
        _layer.in_groups(_layer.in_channels, "in"),
        Rule(
            f"{op}.weight-channels",
            _layer.weight_size(0, "weight.shape[0]") == _layer.in_channels,
            why="weight is (in_channels, out_channels / groups, *window)",
        ),
        *_layer.rules(_out_channels, _shape, bias),
        *float_rules(op),
    )
    profiles = MappingProxyType({"acl": acl_rules(_axes, _layer.window, _output_padding)})
    device_rules = FLOAT_DEVICE_RULES
    inferred_dst = inferred(_shape, src.dtype)

    src: TensorInfo
    weight: MayBeConstant
    bias: OptionalInput = None
    dst: Output = None
    stride: PerAxis = attrs.field(default=1, kw_only=True)
    dilation: PerAxis = attrs.field(default=1, kw_only=True)
    pad_before: PerAxis = attrs.field(default=0, kw_only=True)
    pad_after: PerAxis = attrs.field(default=0, kw_only=True)
    output_padding: PerAxis = attrs.field(default=0, kw_only=True)
    groups: int = attrs.field(default=1, kw_only=True)
    epilogue: Epilogue | None = attrs.field(default=None, kw_only=True)
