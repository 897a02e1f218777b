"""Operators that work element by element."""

from collections.abc import Callable
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.where import WhereKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import Lowering
from acl_py.onnx.types import DTYPES, dtype_name
from acl_py.onnx.values import Value


def _binary(kind: type[Kernel[Any]], operation: str) -> Callable[..., Value]:
    return lambda node, lhs, rhs: node.compute(kind, lhs, rhs, operation=operation)


def _mod(node: Lowering, lhs: Value, rhs: Value) -> Value:
    operations = {0: "remainder", 1: "fmod"}
    if lhs.dtype.kind == "f" and node.version < 28:
        del operations[0]
    return node.compute(ArithmeticKernel, lhs, rhs, operation=node.choice("fmod", operations))


def _not(node: Lowering, data: Value) -> Value:
    return node.compute(ComparisonKernel, data, Value.of(np.array(False)), operation="equal")


def _cast(node: Lowering, data: Value) -> Value:
    node.require(rules.DTYPE, "to", dtype=dtype_name(code := node.attributes["to"]))
    return data if DTYPES[code] == data.dtype else node.copy(data, DTYPES[code])


OPERATORS: dict[str, Callable[..., Value]] = {
    "Add": _binary(ArithmeticKernel, "add"),
    "And": _binary(ArithmeticKernel, "and"),
    "Cast": _cast,
    "Div": _binary(ArithmeticKernel, "divide"),
    "Equal": _binary(ComparisonKernel, "equal"),
    "Greater": _binary(ComparisonKernel, "greater"),
    "GreaterOrEqual": _binary(ComparisonKernel, "greater_equal"),
    "Less": _binary(ComparisonKernel, "less"),
    "LessOrEqual": _binary(ComparisonKernel, "less_equal"),
    "Mod": _mod,
    "Mul": _binary(ArithmeticKernel, "multiply"),
    "Not": _not,
    "Or": _binary(ArithmeticKernel, "or"),
    "Sub": _binary(ArithmeticKernel, "subtract"),
    "Where": lambda node, condition, x, y: node.compute(WhereKernel, condition, x, y),
}
