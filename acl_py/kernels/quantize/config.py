"""The operands, attributes and rules of Quantize and Dequantize."""

from collections.abc import Sequence
from types import MappingProxyType

import attrs
import numpy as np

from acl_py.dtypes import FLOATS, DType
from acl_py.integers import ceildiv
from acl_py.kernels.quantize.profiles import ACL_DEQUANTIZE_RULES, ACL_QUANTIZE_RULES
from acl_py.tensor_info import MAX_RANK, Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    DTypeName,
    Operand,
    OptionalInput,
    Output,
    Rule,
    arithmetic_rules,
    dynamic_function,
    function,
    inferred,
)

QUANTIZED = tuple(map(np.dtype, ("int8", "uint8", "int16", "uint16")))
DEQUANTIZABLE = (*QUANTIZED, np.dtype("int32"))

src, scales, zero_point, dst = map(Operand, ("src", "scales", "zero_point", "dst"))
scale, axis, block_size, out_dtype = map(Attribute, ("scale", "axis", "block_size", "out_dtype"))


@function
def _finite_and_not_zero(scale: float, dtype: DType) -> bool:
    with np.errstate(all="ignore"):
        return 0 < abs(float(scale if dtype == "float64" else np.float32(scale))) < np.inf


@dynamic_function
def _one_for_each_part(shape: Shape, axis: int, block_size: int) -> Shape:
    if not block_size:
        return (shape[axis],)
    size = shape[axis]
    return (*shape[:axis], size and ceildiv(size, block_size), *shape[axis:][1:])


@dynamic_function
def _first_dtype(name: str | None, operand: TensorInfo | None, default: str) -> object:
    return name or (default if operand is None else operand.dtype)


def _rules(
    op: str, real: Operand, quantized: Operand, integers: Sequence[DType]
) -> tuple[Rule, ...]:
    vary = {each.text: each.given & (each.rank > 0) for each in (scales, zero_point)}
    either = vary["scales"] | vary["zero_point"]
    has_axis = Rule(
        f"{op}.axis-range",
        either.implies((axis >= -src.rank) & (axis < src.rank)),
        why="axis must be one of src's axes, counted from the end if it is negative",
    )
    has_blocks = Rule(f"{op}.block-range", block_size >= 0, why="block_size cannot be negative")
    parts = _one_for_each_part(src.shape, axis, block_size).named(
        "parts_shape", given=(has_axis, has_blocks)
    )
    return (
        Rule(f"{op}.float-dtype", real.dtype.isin(FLOATS), why=f"{real} must hold floats"),
        Rule(
            f"{op}.integer-dtype",
            quantized.dtype.isin(integers),
            why=f"{quantized} must be one of {', '.join(map(str, integers))}",
        ),
        Rule(
            f"{op}.one-scale",
            scales.given.implies(scale == None) & (scales.given | (scale != None)),  # noqa: E711
            why="give either the attribute scale or the operand scales",
        ),
        Rule(
            f"{op}.scale-value",
            (scale == None) | _finite_and_not_zero(scale, real.dtype),  # noqa: E711
            why="scale must be finite and not zero, once it is rounded to float32 or float64",
        ),
        *(
            rule
            for name, each, like in (
                ("scales", scales, real),
                ("zero-point", zero_point, quantized),
            )
            for rule in (
                Rule(
                    f"{op}.{name}-dtype",
                    each.given.implies(each.dtype == like.dtype),
                    why=f"{each} needs {like}'s dtype",
                ),
                Rule(
                    f"{op}.{name}-shape",
                    vary[each.text].implies(each.shape == parts),
                    why=f"{each} is a scalar, or has a value for each position or block along axis",
                ),
            )
        ),
        Rule(
            f"{op}.block-rank",
            (either & (block_size > 0)).implies(src.rank < MAX_RANK),
            why="blocks take an axis of their own, so merge two of src's",
            basis="limit",
        ),
        Rule(f"{op}.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule(
            f"{op}.dst-dtype",
            (out_dtype == None) | (dst.dtype == out_dtype),  # noqa: E711
            why="dst needs the dtype that out_dtype names",
        ),
    )


@attrs.frozen
class ScaledConfig(Config):
    """The fields that the two operators share."""

    src: TensorInfo
    scales: OptionalInput = None
    zero_point: OptionalInput = None
    dst: Output = None
    scale: float | None = attrs.field(default=None, kw_only=True)
    axis: int = attrs.field(default=1, kw_only=True)
    block_size: int = attrs.field(default=0, kw_only=True)
    out_dtype: DTypeName | None = attrs.field(default=None, kw_only=True)


@attrs.frozen
class QuantizeConfig(ScaledConfig):
    """One call of `QuantizeKernel`."""

    op = "quantize"
    rules = _rules(op, src, dst, QUANTIZED)
    profiles = MappingProxyType({"acl": ACL_QUANTIZE_RULES})
    device_rules = arithmetic_rules(src.dtype.isin(FLOATS), src.dtype, divides=True)
    inferred_dst = inferred(src.shape, _first_dtype(out_dtype, zero_point, "uint8"))


@attrs.frozen
class DequantizeConfig(ScaledConfig):
    """One call of `DequantizeKernel`."""

    op = "dequantize"
    rules = _rules(op, dst, src, DEQUANTIZABLE)
    profiles = MappingProxyType({"acl": ACL_DEQUANTIZE_RULES})
    device_rules = arithmetic_rules(dst.dtype.isin(FLOATS), dst.dtype)
    inferred_dst = inferred(src.shape, _first_dtype(out_dtype, scales, "float32"))
