"""The terms in which an operator that takes several kernels writes its formula."""

import numpy as np
from numpy.typing import DTypeLike

from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.reduction import ReductionKernel
from acl_py.kernels.unary import UnaryKernel
from acl_py.kernels.where import WhereKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.values import Dims, Value


def constant(number: float, dtype: DTypeLike) -> Value:
    with np.errstate(over="ignore"):
        return Value.of(np.array(number, dtype))


def _like(operand: Value | float, other: Value) -> Value:
    return operand if isinstance(operand, Value) else constant(operand, other.dtype)


def cast(node: NodeLowering, value: Value, dtype: DTypeLike) -> Value:
    return value if value.dtype == dtype else node.copy(value, np.dtype(dtype))


def widened(node: NodeLowering, value: Value) -> Value:
    """float16 is computed as float32, so that an operator rounds to it only once."""
    return cast(node, value, "float32") if value.dtype == "float16" else value


def binary(node: NodeLowering, operation: str, lhs: Value, rhs: Value | float) -> Value:
    return node.compute(ArithmeticKernel, lhs, _like(rhs, lhs), operation=operation)


def unary(node: NodeLowering, operation: str, value: Value) -> Value:
    return node.compute(UnaryKernel, value, operation=operation)


def compared(node: NodeLowering, operation: str, lhs: Value, rhs: Value | float) -> Value:
    return node.compute(ComparisonKernel, lhs, _like(rhs, lhs), operation=operation)


def where(node: NodeLowering, condition: Value, x: Value | float, y: Value) -> Value:
    return node.compute(WhereKernel, condition, _like(x, y), y)


def reduced(
    node: NodeLowering,
    operation: str,
    value: Value,
    axes: tuple[int, ...] | None = None,
    keepdims: bool = False,
) -> Value:
    return node.compute(ReductionKernel, value, operation=operation, axes=axes, keepdims=keepdims)


def require_rank(node: NodeLowering, value: Value, about: str, fewest: int, most: int = 8) -> None:
    node.require(rules.RANK_RANGE, about, rank=value.rank, fewest=fewest, most=most)


def require_stretches(node: NodeLowering, value: Value, about: str, target: Dims) -> None:
    """ONNX's unidirectional broadcasting."""
    node.compare(
        rules.STRETCHES,
        lambda shape, target: {"shape": shape, "target": target},
        value.dims,
        target,
        about=about,
    )
