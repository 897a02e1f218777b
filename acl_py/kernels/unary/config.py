"""Unary's operands, attribute and rules."""

import typing
from types import MappingProxyType
from typing import Literal, TypeAlias

import attrs

from acl_py.dtypes import BOOL, FLOATS, DType
from acl_py.kernels.unary.profiles import ACL_RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    function,
    inferred,
)

Operation: TypeAlias = Literal[
    "abs", "negative", "sign", "invert", "isnan", "isinf", "floor", "ceil", "rint", "reciprocal",
    "sqrt", "rsqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "arctan", "tanh", "erf",
]  # fmt: skip
OPERATIONS = typing.get_args(Operation)
PREDICATES, ROUNDINGS = ("isnan", "isinf"), ("floor", "ceil", "rint")
NEED_FLOATS = OPERATIONS[OPERATIONS.index("sqrt") :]
NEED_NUMBERS = ("negative", "sign", "reciprocal")

src, dst, operation = Operand("src"), Operand("dst"), Attribute("operation")


@function
def _result_dtype(operation: object, dtype: DType) -> DType:
    return BOOL if operation in PREDICATES else dtype


_dtype = _result_dtype(operation, src.dtype)
_is_float, _needs_math = src.dtype.isin(FLOATS), operation.isin(NEED_FLOATS)


@attrs.frozen
class UnaryConfig(Config):
    """One call of `UnaryKernel`."""

    op = "unary"
    rules = (
        Rule(
            "unary.float-dtype",
            _needs_math.implies(_is_float),
            why="this operation takes floats; cast src first",
        ),
        Rule(
            "unary.number-dtype",
            operation.isin(NEED_NUMBERS).implies(src.dtype != "bool"),
            why="this operation takes numbers; invert negates a bool",
        ),
        Rule(
            "unary.invert-dtype",
            (operation == "invert").implies(~_is_float),
            why="invert takes integers and bools",
        ),
        Rule("unary.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule(
            "unary.dst-dtype",
            dst.dtype == _dtype,
            why="dst needs src's dtype, or bool for isnan and isinf",
        ),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = arithmetic_rules(
        operation.isin((*ROUNDINGS, "reciprocal", *NEED_FLOATS)),
        src.dtype,
        math=_needs_math,
        divides=operation == "reciprocal",
    )
    inferred_dst = inferred(src.shape, _dtype)

    src: TensorInfo
    dst: Output = None
    operation: Operation = attrs.field(default="abs", kw_only=True)
