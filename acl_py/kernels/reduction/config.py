"""Reduction's operands, attributes and rules."""

from types import MappingProxyType
from typing import Literal, TypeAlias

import attrs
import numpy as np

from acl_py.dtypes import DType
from acl_py.kernels.common.row_wise.rules import axes_rules
from acl_py.kernels.reduction.profiles import acl_rules
from acl_py.tensor_info import Shape, TensorInfo
from acl_py.validate import (
    Attribute,
    Config,
    Operand,
    Output,
    Rule,
    arithmetic_rules,
    dynamic_function,
    inferred,
)

Operation: TypeAlias = Literal["sum", "mean", "product", "min", "max", "any", "all"]

src, dst = Operand("src"), Operand("dst")
operation, axes, keepdims, promote = map(Attribute, ("operation", "axes", "keepdims", "promote"))


def reduced_axes(axes: tuple[int, ...] | None, rank: int) -> set[int]:
    return set(range(rank)) if axes is None else {axis % rank for axis in axes}


@dynamic_function
def _reduced(shape: Shape, axes: tuple[int, ...] | None, keepdims: bool) -> Shape:
    gone = reduced_axes(axes, len(shape))
    return tuple(1 if a in gone else n for a, n in enumerate(shape) if keepdims or a not in gone)


@dynamic_function
def _reduced_dtype(dtype: DType, operation: str, promote: bool) -> DType:
    if operation in ("any", "all"):
        return np.dtype(bool)
    if promote and operation in ("sum", "product") and dtype.kind != "f":
        return np.dtype(np.uint64 if dtype.kind == "u" else np.int64)
    return dtype


_axes_rules = axes_rules("reduction")
_shape = _reduced(src.shape, axes, keepdims).named("result_shape", given=_axes_rules)
_dtype = _reduced_dtype(src.dtype, operation, promote).named("result_dtype")
_computes = operation.isin(("sum", "mean", "product"))


@attrs.frozen
class ReductionConfig(Config):
    """One call of `ReductionKernel`."""

    op = "reduction"
    rules = (
        *_axes_rules,
        Rule(
            "reduction.dtype",
            _computes.implies((src.dtype != "bool") | (promote & (operation != "mean"))),
            why="bools have no arithmetic: count them with promote, or cast them first",
        ),
        Rule(
            "reduction.dst-shape",
            dst.shape == _shape,
            why="dst needs src's shape, with the reduced axes left out or kept as 1",
        ),
        Rule(
            "reduction.dst-dtype",
            dst.dtype == _dtype,
            why="dst needs src's dtype, except for any and all, and for promoted integers",
        ),
    )
    profiles = MappingProxyType({"acl": acl_rules(_axes_rules)})
    device_rules = arithmetic_rules(_computes, src.dtype, math=operation.isin(("mean", "product")))
    inferred_dst = inferred(_shape, _dtype)

    src: TensorInfo
    dst: Output = None
    operation: Operation = attrs.field(default="sum", kw_only=True)
    axes: tuple[int, ...] | None = attrs.field(default=None, kw_only=True)
    keepdims: bool = attrs.field(default=False, kw_only=True)
    promote: bool = attrs.field(default=False, kw_only=True)
