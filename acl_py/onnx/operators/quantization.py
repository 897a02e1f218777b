"""To and from integers with a scale and a zero point, and products of those."""

from collections.abc import Callable
from typing import Any

import numpy as np

from acl_py.dtypes import DType
from acl_py.kernels.convolution import QuantizedConvolutionKernel
from acl_py.kernels.matmul import QuantizedMatMulKernel
from acl_py.kernels.quantize import DequantizeKernel, QuantizeKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import binary, cast, compared, reduced, unary, where
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.windows import convolving
from acl_py.onnx.types import DTYPES, dtype_name
from acl_py.onnx.values import Value


def _plain(node: NodeLowering, value: Value) -> Value:
    """Exporters write one scale or zero point as a scalar, or as a list of one."""
    return reshaped(node, value, ()) if value.dims == (1,) else value


def _dtype(node: NodeLowering, name: str, default: DType) -> DType:
    if not (code := node.attributes.get(name)):
        return default
    node.require(rules.DTYPE, name, dtype=dtype_name(code))
    return DTYPES[code]


def _granularity(node: NodeLowering) -> dict[str, Any]:
    return {
        "axis": node.attributes.get("axis", 1),
        "block_size": node.attributes.get("block_size", 0),
    }


def _quantize(node: NodeLowering, data: Value, scale: Value, zero: Value | None = None) -> Value:
    real = _dtype(
        node, "precision", scale.dtype if scale.dtype.kind == "f" else np.dtype("float32")
    )
    wanted = _dtype(node, "output_dtype", zero.dtype if zero else np.dtype("uint8"))
    operands = cast(node, data, real), cast(node, _plain(node, scale), real)
    node.is_kernel(QuantizeKernel, src="x", scales="y_scale", zero_point="y_zero_point")
    how = _granularity(node) | {"out_dtype": wanted}
    return node.compute(QuantizeKernel, *operands, zero and _plain(node, zero), **how)


def _dequantize(node: NodeLowering, data: Value, scale: Value, zero: Value | None = None) -> Value:
    scale = cast(node, _plain(node, scale), _dtype(node, "output_dtype", scale.dtype))
    node.is_kernel(DequantizeKernel, src="x", scales="x_scale", zero_point="x_zero_point")
    return node.compute(
        DequantizeKernel, data, scale, zero and _plain(node, zero), **_granularity(node)
    )


def _dynamic_quantize(node: NodeLowering, data: Value) -> tuple[Value, ...]:
    low = binary(node, "minimum", reduced(node, "min", data), 0)
    span = binary(node, "subtract", binary(node, "maximum", reduced(node, "max", data), 0), low)
    scale = where(node, compared(node, "equal", span, 0), 1, binary(node, "divide", span, 255))
    zero = node.compute(QuantizeKernel, unary(node, "negative", low), scale)
    return node.compute(QuantizeKernel, data, scale, zero), scale, zero


def _for_each_row(node: NodeLowering, value: Value) -> Value:
    value = _plain(node, value)
    return reshaped(node, value, (*value.dims, 1)) if value.rank == 1 else value


def _rescaling(node: NodeLowering, *scales: Value) -> Value:
    first, second, result = (cast(node, _plain(node, each), "float32") for each in scales)
    return binary(node, "divide", binary(node, "multiply", first, second), result)


def _matmul_integer(
    node: NodeLowering,
    lhs: Value,
    rhs: Value,
    lhs_zero: Value | None = None,
    rhs_zero: Value | None = None,
    *requantized: Value,
) -> Value:
    zeros = lhs_zero and _for_each_row(node, lhs_zero), rhs_zero and _plain(node, rhs_zero)
    node.is_kernel(QuantizedMatMulKernel, lhs="A", rhs="B")
    return node.compute(QuantizedMatMulKernel, lhs, rhs, None, *zeros, *requantized)


def _linear_matmul(node: NodeLowering, *inputs: Value) -> Value:
    lhs, lhs_scale, lhs_zero, rhs, rhs_scale, rhs_zero, scale, zero = inputs
    scale = _rescaling(node, _for_each_row(node, lhs_scale), rhs_scale, _for_each_row(node, scale))
    return _matmul_integer(node, lhs, rhs, lhs_zero, rhs_zero, scale, zero)


def _conv_integer(node: NodeLowering, data: Value, weight: Value, *zeros: Value | None) -> Value:
    node.is_kernel(QuantizedConvolutionKernel, src="x", weight="w", groups="group")
    how = convolving(node, data, weight)
    return node.compute(QuantizedConvolutionKernel, data, weight, None, *zeros, **how)


def _linear_conv(node: NodeLowering, *inputs: Any) -> Value:
    data, data_scale, data_zero, weight, weight_scale, weight_zero, scale, zero, *bias = inputs
    scale = _rescaling(node, data_scale, weight_scale, scale)
    node.is_kernel(QuantizedConvolutionKernel, src="x", weight="w", bias="B", groups="group")
    operands = data, weight, next(iter(bias), None), data_zero, weight_zero, scale, zero
    return node.compute(QuantizedConvolutionKernel, *operands, **convolving(node, data, weight))


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "ConvInteger": _conv_integer,
    "DequantizeLinear": _dequantize,
    "DynamicQuantizeLinear": _dynamic_quantize,
    "MatMulInteger": _matmul_integer,
    "QLinearConv": _linear_conv,
    "QLinearMatMul": _linear_matmul,
    "QuantizeLinear": _quantize,
}
