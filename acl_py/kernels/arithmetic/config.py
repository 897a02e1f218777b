"""Arithmetic's operands, attribute and rules."""

from typing import Literal, TypeAlias

import attrs

from acl_py.kernels.elementwise.declaring import shape_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    OptionalInfo,
    Rule,
    arithmetic_rules,
    inferred,
)

Operation: TypeAlias = Literal[
    "add", "subtract", "multiply", "divide", "floor_divide", "remainder", "fmod", "and", "or"
]
LOGICAL = ("and", "or")
ON_BOOLS = (*LOGICAL, "add", "multiply")

lhs, rhs, dst = map(Operand, ("lhs", "rhs", "dst"))
operation = Attribute("operation")
shape, _SHAPE_RULES = shape_rules("arithmetic", lhs, rhs)


@attrs.frozen
class ArithmeticConfig(Config):
    """One call of `ArithmeticKernel`."""

    op = "arithmetic"
    rules = (
        *_SHAPE_RULES,
        Rule("arithmetic.input-dtype", rhs.dtype == lhs.dtype, why="rhs needs lhs's dtype"),
        Rule("arithmetic.dst-dtype", dst.dtype == lhs.dtype, why="dst needs lhs's dtype"),
        Rule(
            "arithmetic.logic-dtype",
            operation.isin(LOGICAL).implies(lhs.dtype == "bool"),
            why="and and or take bools",
        ),
        Rule(
            "arithmetic.bool-operation",
            (lhs.dtype == "bool").implies(operation.isin(ON_BOOLS)),
            why="bools cannot be subtracted or divided",
        ),
    )
    device_rules = arithmetic_rules(~operation.isin(LOGICAL), lhs.dtype)
    inferred_dst = inferred(shape, lhs.dtype)

    lhs: TensorInfo
    rhs: TensorInfo
    dst: OptionalInfo = None
    operation: Operation = attrs.field(default="add", kw_only=True)
