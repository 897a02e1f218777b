"""Arithmetic's operands, attribute and rules."""

from types import MappingProxyType
from typing import Annotated, Literal, TypeAlias

import attrs

from acl_py.dtypes import FLOATS
from acl_py.kernels.arithmetic.profiles import ACL_RULES
from acl_py.kernels.common.elementwise.broadcasting import shape_rules
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    MayAlias,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    inferred,
)

Operation: TypeAlias = Literal[
    "add", "subtract", "multiply", "divide", "floor_divide", "remainder", "fmod", "and", "or",
    "xor", "minimum", "maximum", "power", "prelu",
    "bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift",
]  # fmt: skip
LOGICAL = ("and", "or", "xor")
BITWISE = tuple(f"bitwise_{name}" for name in LOGICAL)
ON_BITS = (*BITWISE, "left_shift", "right_shift")
# The logic that each comes down to.
ON_BOOLS = {
    **{name: name.removeprefix("bitwise_") for name in (*LOGICAL, *BITWISE)},
    **{"add": "or", "multiply": "and", "minimum": "and", "maximum": "or"},
}
_REMAINDERS = ("floor_divide", "remainder", "fmod")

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
            why="and, or and xor take bools; integers have bitwise_and and the like",
        ),
        Rule(
            "arithmetic.bool-operation",
            (lhs.dtype == "bool").implies(operation.isin(ON_BOOLS)),
            why="on bools, an operation must come down to and, or or xor; cast them first",
        ),
        Rule(
            "arithmetic.bitwise-dtype",
            operation.isin(ON_BITS).implies(~lhs.dtype.isin(FLOATS)),
            why="bitwise operations and shifts take integers",
        ),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = arithmetic_rules(
        ~operation.isin((*LOGICAL, "minimum", "maximum")),
        lhs.dtype,
        math=operation == "power",
        fma=operation.isin(_REMAINDERS),
        divides=operation.isin(("divide", *_REMAINDERS)),
    )
    inferred_dst = inferred(shape, lhs.dtype)

    lhs: TensorInfo
    rhs: TensorInfo
    dst: Annotated[Output, MayAlias("lhs"), MayAlias("rhs")] = None
    operation: Operation = attrs.field(default="add", kw_only=True)
