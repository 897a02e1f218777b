"""LocalResponseNorm's operands, attributes and rules."""

import math
from types import MappingProxyType
from typing import Literal

import attrs

from acl_py.kernels.common.row_wise.rules import FLOAT_DEVICE_RULES, LIKE_SRC, float_map_rules, src
from acl_py.kernels.local_response_norm.profiles import ACL_RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, Output, Rule

_LARGEST_SIZE = 1024

size = Attribute("size")


def _finite(number: Attribute) -> Rule:
    is_finite = (number > -math.inf) & (number < math.inf)
    why = f"{number} must be finite"
    return Rule(f"local_response_norm.{number}-range", is_finite, why=why)


@attrs.frozen
class LocalResponseNormConfig(Config):
    """One call of `LocalResponseNormKernel`."""

    op = "local_response_norm"
    rules = (
        Rule(f"{op}.rank", src.rank >= 2, why="src needs a batch and a channel axis"),
        Rule(f"{op}.size-range", size >= 1, why="a window needs at least one channel"),
        Rule(
            f"{op}.size-limit",
            size <= _LARGEST_SIZE,
            why=f"each element adds up its own window, so that is at most {_LARGEST_SIZE} channels",
            basis="limit",
        ),
        *(_finite(Attribute(name)) for name in ("alpha", "beta", "k")),
        *float_map_rules(op),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = FLOAT_DEVICE_RULES
    inferred_dst = LIKE_SRC

    src: TensorInfo
    dst: Output = None
    size: int = attrs.field(default=5, kw_only=True)
    alpha: float = attrs.field(default=1e-4, kw_only=True)
    beta: float = attrs.field(default=0.75, kw_only=True)
    k: float = attrs.field(default=1.0, kw_only=True)
    longer_side: Literal["after", "before"] = attrs.field(default="after", kw_only=True)
