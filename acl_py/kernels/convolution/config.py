"""The operands, attributes and rules of the convolutions."""

from types import MappingProxyType

import attrs

from acl_py.dtypes import FLOATS
from acl_py.kernels.common.epilogue import EPILOGUE_NEEDS_MATH, Epilogue
from acl_py.kernels.common.product.quantized import optional_rule, quantized_rules, result_dtype
from acl_py.kernels.common.sliding import LONGEST, PerAxis, Spatial
from acl_py.kernels.convolution.profiles import acl_quantized_rules, acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    MayBeConstant,
    Operand,
    OptionalInput,
    Output,
    Rule,
    arithmetic_rules,
    inferred,
)
from acl_py.validate.shapes import stretches_to
from acl_py.validate.terms import Term

src, weight, bias, dst = map(Operand, ("src", "weight", "bias", "dst"))
src_zero, weight_zero, scale = map(Operand, ("src_zero", "weight_zero", "scale"))


class Layer:
    """The terms that every convolution has. Each needs its own rules."""

    def __init__(self, op: str) -> None:
        self.op, self.spatial, groups = op, Spatial(op, src), Attribute("groups")
        self._same_rank = Rule(
            f"{op}.weight-rank",
            weight.rank == src.rank.named("src.rank", given=self.spatial.has_axes),
            why="weight needs two axes of channels, and then one for each spatial axis of src",
        )
        in_range = Rule(
            f"{op}.groups-range",
            (groups >= 1) & (groups <= LONGEST),
            why="groups must be at least 1 and below 2**31",
        )
        self.groups = groups.named("groups", given=in_range)
        self.in_channels = src.shape[1].named("in_channels", given=self.spatial.has_axes)
        self.window = self.spatial.window(self.weight_size(slice(2, None), "weight.shape[2:]"))

    def weight_size(self, axis: int | slice, name: str) -> Term:
        return weight.shape[axis].named(name, given=self._same_rank)

    def in_groups(self, channels: Term, which: str) -> Rule:
        why = f"groups must divide the number of {which}put channels"
        return Rule(f"{self.op}.{which}put-groups", channels % self.groups == 0, why=why)

    def rules(self, out_channels: Term, shape: Term, *per_channel: Operand) -> tuple[Rule, ...]:
        """Those on the shapes of dst, and of operands that go with its channels."""
        rules = [
            Rule(f"{self.op}.dst-shape", dst.shape == shape, why="dst needs the result's shape")
        ]
        for each in per_channel:
            why = f"{each} has one value, or one for each output channel"
            fits = stretches_to(each.shape, (out_channels,))
            rules.append(optional_rule(self.op, each, "shape", fits, why))
        return tuple(rules)


FLOAT_DEVICE_RULES = arithmetic_rules(
    src.dtype.isin(FLOATS), src.dtype, math=EPILOGUE_NEEDS_MATH, fma=True
)


def float_rules(op: str) -> tuple[Rule, ...]:
    return (
        Rule(f"{op}.dtype", src.dtype.isin(FLOATS), why="it takes floats; integers are quantised"),
        Rule(f"{op}.weight-dtype", weight.dtype == src.dtype, why="weight needs src's dtype"),
        optional_rule(op, bias, "dtype", bias.dtype == src.dtype, "bias needs src's dtype"),
        Rule(f"{op}.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )


def _shapes(layer: Layer, *per_channel: Operand) -> tuple[Term, tuple[Rule, ...]]:
    """The result's shape, and the rules on shapes."""
    out_channels = layer.weight_size(0, "out_channels")
    in_group = (layer.in_channels // layer.groups).named(
        "group_channels", given=layer.in_groups(layer.in_channels, "in")
    )
    same_channels = Rule(
        f"{layer.op}.weight-channels",
        layer.weight_size(1, "weight.shape[1]") == in_group,
        why="weight is (out_channels, in_channels / groups, *window)",
    )
    places = layer.spatial.places(layer.window)
    shape = (src.shape[:1] + weight.shape[:1] + places).named("result_shape")
    rules = layer.rules(out_channels, shape, *per_channel)
    return shape, (layer.in_groups(out_channels, "out"), same_channels, *rules)


_layer = Layer("convolution")
_shape, _rules = _shapes(_layer, bias)


@attrs.frozen
class ConvolutionConfig(Config):
    """One call of `ConvolutionKernel`."""

    op = "convolution"
    rules = (*_rules, *float_rules(op))
    profiles = MappingProxyType({"acl": acl_rules(_layer.spatial, _layer.groups, _shape)})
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
    groups: int = attrs.field(default=1, kw_only=True)
    epilogue: Epilogue | None = attrs.field(default=None, kw_only=True)


_layer = Layer("quantized_convolution")
_shape, _rules = _shapes(_layer, bias, weight_zero, scale)


@attrs.frozen
class QuantizedConvolutionConfig(Config):
    """One call of `QuantizedConvolutionKernel`."""

    op = "quantized_convolution"
    rules = (
        *_rules,
        optional_rule(
            op, src_zero, "shape", stretches_to(src_zero.shape, (1,)), "src has one zero point"
        ),
        *quantized_rules(op, src, weight),
    )
    profiles = MappingProxyType({"acl": acl_quantized_rules(_layer.spatial, _layer.groups, _shape)})
    inferred_dst = inferred(_shape, result_dtype(src))

    src: TensorInfo
    weight: MayBeConstant
    bias: OptionalInput = None
    src_zero: OptionalInput = None
    weight_zero: OptionalInput = None
    scale: OptionalInput = None
    dst_zero: OptionalInput = None
    dst: Output = None
    stride: PerAxis = attrs.field(default=1, kw_only=True)
    dilation: PerAxis = attrs.field(default=1, kw_only=True)
    pad_before: PerAxis = attrs.field(default=0, kw_only=True)
    pad_after: PerAxis = attrs.field(default=0, kw_only=True)
    groups: int = attrs.field(default=1, kw_only=True)
