"""Comparison's operands, attribute and rules."""

from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.common.elementwise.broadcasting import shape_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Attribute, Config, Operand, OptionalInfo, Rule, inferred

Relation: TypeAlias = Literal[
    "greater", "greater_equal", "less", "less_equal", "equal", "not_equal"
]

lhs, rhs, dst = map(Operand, ("lhs", "rhs", "dst"))
shape, _SHAPE_RULES = shape_rules("comparison", lhs, rhs)

# After ACL 52.3's CLComparison.
_ACL = (
    Rule("acl.comparison.dtype", lhs.dtype != "bool", why="ACL has no bool data", basis="read"),
    Rule(
        "acl.comparison.float64",
        lhs.dtype != "float64",
        why="ACL validates float64, and then throws in configure",
        severity="warning",
        basis="observed",
    ),
)
_GE = (
    Rule(
        "ge.comparison.operation",
        Attribute("operation") == "greater",
        why="this profile models GraphEngine's folding of Greater only",
        basis="observed",
    ),
)
_PROFILES = {"acl": _ACL, "ge": _GE}


@attrs.frozen
class ComparisonConfig(Config):
    """One call of `ComparisonKernel`."""

    op = "comparison"
    rules = (
        *_SHAPE_RULES,
        Rule("comparison.input-dtype", rhs.dtype == lhs.dtype, why="rhs needs lhs's dtype"),
        Rule("comparison.dst-dtype", dst.dtype == "bool", why="dst must be bool"),
    )
    profiles = _PROFILES
    inferred_dst = inferred(shape, "bool")

    lhs: TensorInfo
    rhs: TensorInfo
    dst: OptionalInfo = None
    operation: Relation = attrs.field(default="greater", kw_only=True)
