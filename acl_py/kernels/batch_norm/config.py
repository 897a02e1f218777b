"""BatchNorm's operands, attribute and rules."""

from types import MappingProxyType
from typing import Annotated

import attrs

from acl_py.kernels.batch_norm.profiles import acl_rules
from acl_py.kernels.common.row_wise.rules import (
    FLOAT_DEVICE_RULES,
    LIKE_SRC,
    epsilon_rule,
    float_map_rules,
    src,
)
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, MayAlias, Operand, OptionalInput, Output, Rule

PER_CHANNEL = ("mean", "variance", "weight", "bias")

_has_axis = Rule("batch_norm.rank", src.rank >= 1, why="src needs a batch axis")
_channels = (src.shape + (1,))[1].named("channels", given=_has_axis)  # noqa: RUF005 - a term


def _shape_rule(vector: Operand) -> Rule:
    return Rule(
        f"batch_norm.{vector}-shape",
        vector.given.implies(vector.shape == (_channels,)),
        why=f"{vector} must be a vector with a value for each channel",
    )


@attrs.frozen
class BatchNormConfig(Config):
    """One call of `BatchNormKernel`."""

    op = "batch_norm"
    rules = (
        _has_axis,
        *(_shape_rule(Operand(name)) for name in PER_CHANNEL),
        epsilon_rule(op),
        *float_map_rules(op, *map(Operand, PER_CHANNEL)),
    )
    profiles = MappingProxyType({"acl": acl_rules(_channels)})
    device_rules = FLOAT_DEVICE_RULES
    inferred_dst = LIKE_SRC

    src: TensorInfo
    mean: TensorInfo
    variance: TensorInfo
    weight: OptionalInput = None
    bias: OptionalInput = None
    dst: Annotated[Output, MayAlias("src")] = None
    epsilon: float = attrs.field(default=1e-5, kw_only=True)
