"""Operators that work element by element."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.kernels.activation import ActivationKernel
from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.kernels.comparison import ComparisonKernel
from acl_py.kernels.unary import UnaryKernel
from acl_py.kernels.where import WhereKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import (
    binary,
    cast,
    compared,
    constant,
    require_stretches,
    unary,
    where,
    widened,
)
from acl_py.onnx.operators.reshaping import scalar
from acl_py.onnx.operators.views import stretched
from acl_py.onnx.types import DTYPES, dtype_name
from acl_py.onnx.values import Symbol, Value
from acl_py.validate import UNKNOWN

_UNARY = {
    **{op: op.lower() for op in ("Abs", "Ceil", "Cos", "Erf", "Exp", "Floor", "IsNaN", "Log")},
    **{op: op.lower() for op in ("Expm1", "Log1p", "Reciprocal", "Sign", "Sin", "Sqrt", "Tanh")},
    **{"Atan": "arctan", "BitwiseNot": "invert", "Neg": "negative", "Round": "rint"},
}
_ACTIVATIONS = {
    **{op: op.lower() for op in ("Elu", "HardSigmoid", "HardSwish", "Relu", "Sigmoid", "Softplus")},
    "LeakyRelu": "leaky_relu",
}
_ARITHMETIC = {
    **{op: op.lower() for op in ("Add", "And", "Or", "Xor")},
    **{f"Bitwise{op}": f"bitwise_{op.lower()}" for op in ("And", "Or", "Xor")},
    **{"Div": "divide", "Mul": "multiply", "Sub": "subtract"},
}
_COMPARISONS = {
    **{op: op.lower() for op in ("Equal", "Greater", "Less")},
    **{f"{op}OrEqual": f"{op.lower()}_equal" for op in ("Greater", "Less")},
}


def _unary(operation: str, node: NodeLowering, data: Value) -> Value:
    node.is_kernel(UnaryKernel, src="input")
    return unary(node, operation, data)


def _activation(activation: str, node: NodeLowering, data: Value) -> Value:
    numbers = {name: node.attributes.get(name) for name in ("alpha", "beta")}
    node.is_kernel(ActivationKernel, src="X")
    return node.compute(ActivationKernel, data, activation=activation, **numbers)


def _gelu(node: NodeLowering, data: Value) -> Value:
    return _activation(
        node.choice("approximate", {"none": "gelu", "tanh": "gelu_tanh"}), node, data
    )


def _binary(
    kind: type[Kernel[Any]], operation: str, node: NodeLowering, lhs: Value, rhs: Value
) -> Value:
    node.is_kernel(kind, lhs="A", rhs="B")
    return node.compute(kind, lhs, rhs, operation=operation)


def _mod(node: NodeLowering, lhs: Value, rhs: Value) -> Value:
    operations = {0: "remainder", 1: "fmod"}
    if lhs.dtype.kind == "f" and node.version < 28:
        del operations[0]
    return _binary(ArithmeticKernel, node.choice("fmod", operations), node, lhs, rhs)


def _bit_shift(node: NodeLowering, lhs: Value, rhs: Value) -> Value:
    operation = node.choice("direction", {"LEFT": "left_shift", "RIGHT": "right_shift"})
    node.is_kernel(ArithmeticKernel, lhs="X", rhs="Y")
    return binary(node, operation, lhs, rhs)


def _prelu(node: NodeLowering, data: Value, slope: Value) -> Value:
    require_stretches(node, slope, "slope", data.dims)
    return binary(node, "prelu", data, slope)


def _pow(node: NodeLowering, base: Value, exponent: Value) -> Value:
    dtypes = base.dtype, exponent.dtype
    common = np.result_type(*dtypes)
    if base.dtype.kind == "f" and exponent.dtype.kind != "f":
        common = np.promote_types(base.dtype, "float32")
    elif common.kind == "f" and exponent.dtype.kind != "f":  # a signed integer, and uint64
        common = np.dtype("int64")
    x = cast(node, base, common)
    if exponent.constant and exponent.dims in ((), (1,) * base.rank) and exponent.array() == 2:
        result = binary(node, "multiply", x, x)  # the same bits, much sooner
    else:
        result = binary(node, "power", x, cast(node, exponent, common))
    if common.kind == "f" and exponent.dtype.kind != "f":
        result = _with_parity(node, result, x, exponent)
    return cast(node, result, base.dtype)


def _with_parity(node: NodeLowering, power: Value, base: Value, exponent: Value) -> Value:
    """A large odd integer becomes an even float, and then a negative base loses its sign."""
    exact = 2 ** np.finfo(power.dtype).nmant
    if exponent.constant and abs(exponent.array().astype(float)).max(initial=0) <= exact:
        return power
    is_odd = cast(node, binary(node, "bitwise_and", exponent, 1), bool)
    is_lost = binary(node, "and", is_odd, compared(node, "less", base, 0))
    return where(node, is_lost, unary(node, "negative", unary(node, "abs", power)), power)


def _variadic(operation: str, node: NodeLowering, *tensors: Value) -> Value:
    is_mean = operation == "mean"
    adds = is_mean or (operation == "add" and len(tensors) > 2)
    result, *rest = (widened(node, each) if adds else each for each in tensors)
    for each in rest:
        result = binary(node, "add" if is_mean else operation, result, each)
    if is_mean:
        result = binary(node, "divide", result, len(tensors))
    return cast(node, result, tensors[0].dtype)


def _clip(
    node: NodeLowering, data: Value, low: Value | None = None, high: Value | None = None
) -> Value:
    bounds = [each and scalar(node, each, name) for each, name in ((low, "min"), (high, "max"))]
    if data.dtype.kind == "f":
        largest = float(np.finfo(data.dtype).max)
        given = node.attributes.get("min", -largest), node.attributes.get("max", largest)
        pair = [each or constant(n, data.dtype) for each, n in zip(bounds, given, strict=True)]
        if all(each.constant for each in pair):
            alpha, beta = (each.array().item() for each in pair)
            return node.compute(ActivationKernel, data, activation="clip", alpha=alpha, beta=beta)
        bounds = [*pair]
    for operation, bound in zip(("maximum", "minimum"), bounds, strict=True):
        data = data if bound is None else binary(node, operation, data, bound)
    return data


def _is_inf(node: NodeLowering, data: Value) -> Value:
    positive, negative = node.flag("detect_positive"), node.flag("detect_negative")
    if positive != negative:
        return compared(node, "equal", data, math.inf if positive else -math.inf)
    return unary(node, "isinf", data) if positive else stretched(node, constant(0, bool), data.dims)


def _where(node: NodeLowering, condition: Value, x: Value, y: Value) -> Value:
    node.is_kernel(WhereKernel, condition="condition", x="X", y="Y")
    return node.compute(WhereKernel, condition, x, y)


def _cast(node: NodeLowering, data: Value) -> Value:
    node.require(rules.DTYPE, "to", dtype=dtype_name(code := node.attributes["to"]))
    return cast(node, data, DTYPES[code])


def _dropout(
    node: NodeLowering, data: Value, ratio: Value | None = None, training: Value | None = None
) -> tuple[Value, ...]:
    drops = training and node.number(training, "training_mode")
    if drops and not isinstance(drops, Symbol) and ratio:
        drops = node.number(ratio, "ratio")
    node.require(rules.INFERENCE, training=UNKNOWN if isinstance(drops, Symbol) else bool(drops))
    return data, stretched(node, constant(1, bool if node.version >= 10 else data.dtype), data.dims)


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    **{op: functools.partial(_unary, name) for op, name in _UNARY.items()},
    **{op: functools.partial(_activation, name) for op, name in _ACTIVATIONS.items()},
    **{op: functools.partial(_binary, ArithmeticKernel, name) for op, name in _ARITHMETIC.items()},
    **{op: functools.partial(_binary, ComparisonKernel, name) for op, name in _COMPARISONS.items()},
    "BitShift": _bit_shift,
    "Cast": _cast,
    "CastLike": lambda node, data, other: cast(node, data, other.dtype),
    "Clip": _clip,
    "Dropout": _dropout,
    "Gelu": _gelu,
    "IsInf": _is_inf,
    "Max": functools.partial(_variadic, "maximum"),
    "Mean": functools.partial(_variadic, "mean"),
    "Min": functools.partial(_variadic, "minimum"),
    "Mod": _mod,
    "Not": lambda node, data: compared(node, "equal", data, False),
    "Pow": _pow,
    "PRelu": _prelu,
    "Sum": functools.partial(_variadic, "add"),
    "Where": _where,
}
