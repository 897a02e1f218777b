"""Normalization's operands, attributes and rules."""

from types import MappingProxyType
from typing import Annotated, Literal, TypeAlias

import attrs

from acl_py.kernels.common.row_wise.rules import (
    FLOAT_DEVICE_RULES,
    LIKE_SRC,
    axes,
    axes_rules,
    epsilon_rule,
    float_map_rules,
    src,
)
from acl_py.kernels.normalization.profiles import acl_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, MayAlias, Operand, OptionalInput, Output, Rule
from acl_py.validate.shapes import stretches_to

Operation: TypeAlias = Literal["layer", "rms", "instance", "group", "l1", "l2"]
BY_CHANNEL = ("instance", "group")

weight, bias = Operand("weight"), Operand("bias")
operation, groups = Attribute("operation"), Attribute("groups")

_axes_rules = axes_rules("normalization")
_by_channel, _no_axes = operation.isin(BY_CHANNEL), axes.isin([None])
_has_axes = Rule(
    "normalization.rank",
    _by_channel.implies(src.rank >= 2) & _no_axes.implies(src.rank >= 1),
    why="instance and group need a batch and a channel axis, and the others a last axis or axes",
)
_some_groups = Rule(
    "normalization.groups-range",
    (groups == 1) | ((operation == "group") & (groups >= 1)),
    why="groups must be 1, or with the operation 'group' any positive number",
)
_channels = src.shape[1].named("channels", given=_has_axes)


def _shape_rule(factor: Operand) -> Rule:
    fits = _by_channel.implies(factor.shape == (_channels,))
    return Rule(
        f"normalization.{factor}-shape",
        factor.given.implies(fits & (_by_channel | stretches_to(factor.shape, src.shape))),
        why=f"{factor} must be a vector of the channels for instance and group, and otherwise "
        "broadcast to src",
    )


@attrs.frozen
class NormalizationConfig(Config):
    """One call of `NormalizationKernel`."""

    op = "normalization"
    rules = (
        *_axes_rules,
        Rule(
            "normalization.axes-unused",
            _by_channel.implies(_no_axes),
            why="instance and group have axes of their own, so axes must be None",
        ),
        _has_axes,
        _some_groups,
        Rule(
            "normalization.groups-divide",
            (groups > 1).implies(_channels % groups.named("groups", given=_some_groups) == 0),
            why="groups must divide the channels",
        ),
        epsilon_rule(op),
        *map(_shape_rule, (weight, bias)),
        *float_map_rules(op, weight, bias),
    )
    profiles = MappingProxyType({"acl": acl_rules(_axes_rules)})
    device_rules = FLOAT_DEVICE_RULES
    inferred_dst = LIKE_SRC

    src: TensorInfo
    weight: OptionalInput = None
    bias: OptionalInput = None
    dst: Annotated[Output, MayAlias("src")] = None
    operation: Operation = attrs.field(default="layer", kw_only=True)
    axes: tuple[int, ...] | None = attrs.field(default=None, kw_only=True)
    groups: int = attrs.field(default=1, kw_only=True)
    epsilon: float = attrs.field(default=1e-5, kw_only=True)
