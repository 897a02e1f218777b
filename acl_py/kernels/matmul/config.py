"""The operands, attribute and rules of the matrix products."""

from types import MappingProxyType
from typing import Annotated

import attrs

from acl_py.kernels.common.epilogue import EPILOGUE_NEEDS_MATH, Epilogue, epilogue_rule
from acl_py.kernels.common.product.quantized import optional_rule, quantized_rules, result_dtype
from acl_py.kernels.matmul.profiles import ACL_QUANTIZED_RULES, ACL_RULES
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Config,
    MayAlias,
    MayBeConstant,
    Operand,
    OptionalInput,
    Output,
    Rule,
    arithmetic_rules,
    broadcast,
    broadcastable,
    dynamic_function,
    inferred,
)
from acl_py.validate.shapes import stretches_to
from acl_py.validate.terms import Term

lhs, rhs, bias, dst = map(Operand, ("lhs", "rhs", "bias", "dst"))
lhs_zero, rhs_zero, scale = map(Operand, ("lhs_zero", "rhs_zero", "scale"))


@dynamic_function
def _columns(shape: Shape) -> Shape:
    return shape[1:][-1:]


def _shapes(op: str, *like_dst: Operand) -> tuple[Term, tuple[Rule, ...]]:
    """The result's shape, and the rules on shapes."""
    has_axes = Rule(
        f"{op}.rank",
        (lhs.rank >= 1) & (rhs.rank >= 1),
        why="a scalar has no axis to multiply along",
    )
    same_depth = Rule(
        f"{op}.inner-size",
        lhs.shape[-1].named("lhs_depth", given=has_axes)
        == rhs.shape[-2:][0].named("rhs_depth", given=has_axes),
        why="the last axis of lhs must be as long as the last but one of rhs, or as a vector rhs",
    )
    batches_fit = Rule(
        f"{op}.broadcast",
        broadcastable(lhs.shape[:-2], rhs.shape[:-2]),
        why="counted from the last, the sizes before the matrices' must be equal or 1",
    )
    shape = broadcast(lhs.shape[:-2], rhs.shape[:-2]) + lhs.shape[-2:-1] + _columns(rhs.shape)
    shape = shape.named("result_shape", given=(has_axes, batches_fit))
    rules = [same_depth]
    for each in like_dst:
        why = f"{each} must broadcast to the result"
        rules.append(optional_rule(op, each, "shape", stretches_to(each.shape, shape), why))
    why = "dst needs the shape of the product"
    return shape, (*rules, Rule(f"{op}.dst-shape", dst.shape == shape, why=why))


_shape, _rules = _shapes("matmul", bias)


@attrs.frozen
class MatMulConfig(Config):
    """One call of `MatMulKernel`."""

    op = "matmul"
    rules = (
        *_rules,
        Rule("matmul.dtype", lhs.dtype != "bool", why="it multiplies numbers; cast bools first"),
        Rule("matmul.input-dtype", rhs.dtype == lhs.dtype, why="rhs needs lhs's dtype"),
        optional_rule(op, bias, "dtype", bias.dtype == lhs.dtype, "bias needs lhs's dtype"),
        Rule("matmul.dst-dtype", dst.dtype == lhs.dtype, why="dst needs lhs's dtype"),
        epilogue_rule(op, lhs.dtype),
    )
    profiles = MappingProxyType({"acl": ACL_RULES})
    device_rules = arithmetic_rules(
        lhs.dtype != "bool", lhs.dtype, math=EPILOGUE_NEEDS_MATH, fma=True
    )
    inferred_dst = inferred(_shape, lhs.dtype)

    lhs: TensorInfo
    rhs: MayBeConstant
    bias: OptionalInput = None
    dst: Annotated[Output, MayAlias("bias")] = None
    epilogue: Epilogue | None = attrs.field(default=None, kw_only=True)


_shape, _rules = _shapes("quantized_matmul", bias, scale)


@attrs.frozen
class QuantizedMatMulConfig(Config):
    """One call of `QuantizedMatMulKernel`."""

    op = "quantized_matmul"
    rules = (
        *_rules,
        optional_rule(
            op,
            lhs_zero,
            "shape",
            stretches_to(lhs_zero.shape, lhs.shape[:-1] + (1,)),  # noqa: RUF005 - these are terms
            "lhs_zero must broadcast to lhs, with one value along a row",
        ),
        optional_rule(
            op,
            rhs_zero,
            "shape",
            stretches_to(rhs_zero.shape, rhs.shape[:-2] + (1,) + _columns(rhs.shape)),  # noqa: RUF005
            "rhs_zero must broadcast to rhs, with one value down a column",
        ),
        *quantized_rules(op, lhs, rhs),
    )
    profiles = MappingProxyType({"acl": ACL_QUANTIZED_RULES})
    inferred_dst = inferred(_shape, result_dtype(lhs))

    lhs: TensorInfo
    rhs: MayBeConstant
    bias: OptionalInput = None
    lhs_zero: OptionalInput = None
    rhs_zero: OptionalInput = None
    scale: OptionalInput = None
    dst_zero: OptionalInput = None
    dst: Output = None
