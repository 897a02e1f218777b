"""Operators that sum or otherwise reduce along axes."""

import functools
from collections.abc import Callable

from acl_py.kernels.scan import ScanKernel
from acl_py.kernels.softmax import SoftmaxKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import (
    binary,
    cast,
    compared,
    reduced,
    require_rank,
    unary,
    where,
    widened,
)
from acl_py.onnx.operators.reshaping import given_axes, reshaped
from acl_py.onnx.values import Symbol, Value, plain, product, static

_PLAIN = {"Max": "max", "Mean": "mean", "Min": "min", "Prod": "product", "Sum": "sum"}
# What is done to each element before the sum, and to the sum.
_AROUND_A_SUM = {
    "L1": ("abs", None),
    "L2": ("square", "sqrt"),
    "LogSum": (None, "log"),
    "LogSumExp": ("exp", "log"),
    "SumSquare": ("square", None),
}


def _reduce(name: str, node: NodeLowering, data: Value, given: Value | None = None) -> Value:
    listed, keepdims = given_axes(node, given) or (), node.flag("keepdims")
    node.require(rules.AXES, axes=plain(listed), rank=data.rank)
    if (axes := static(listed)) is None:
        return node.fresh([None] * (data.rank - len(listed) * (not keepdims)), data.dtype)
    if not axes and not node.flag("noop_with_empty_axes"):
        axes = tuple(range(data.rank))
    if name in _PLAIN:
        return reduced(node, _PLAIN[name], data, axes, keepdims) if axes else data
    before, after = _AROUND_A_SUM[name]
    terms, peak = widened(node, data), None
    if after and data.dtype.kind != "f":
        terms = cast(node, data, "float64")
    if before == "exp":  # less the largest, unless that is infinite, so that none overflows
        peak = reduced(node, "max", terms, axes, keepdims=True)
        peak = where(node, unary(node, "isinf", peak), 0, peak)
        terms = binary(node, "subtract", terms, peak)
    if before == "square":
        terms = binary(node, "multiply", terms, terms)
    elif before:
        terms = unary(node, before, terms)
    result = reduced(node, "sum", terms, axes, keepdims)
    if after:
        result = unary(node, after, result)
    if peak:
        result = binary(node, "add", result, reshaped(node, peak, result.dims))
    return cast(node, result, data.dtype)


def _global_pool(operation: str, node: NodeLowering, data: Value) -> Value:
    require_rank(node, data, "X", 2)
    return reduced(node, operation, data, tuple(range(2, data.rank)), keepdims=True)


def _cumulative_sum(node: NodeLowering, data: Value, given: Value) -> Value:
    flags = {name: node.flag(name) for name in ("exclusive", "reverse")}
    if isinstance(axis := node.number(given, "axis"), Symbol):
        return node.fresh(data.dims, data.dtype)
    node.is_kernel(ScanKernel, src="x", axis="axis")
    return node.compute(ScanKernel, data, axis=axis, **flags)


def _softmax(node: NodeLowering, data: Value, axis: int) -> Value:
    node.is_kernel(SoftmaxKernel, src="input")
    return node.compute(SoftmaxKernel, data, axis=axis)


def _log_softmax(node: NodeLowering, data: Value, axis: int) -> Value:
    """Unlike the kernel's, its sum omits the maximum's own 1, which would swamp small terms."""
    wide = widened(node, data)
    shifted = binary(node, "subtract", wide, reduced(node, "max", wide, (axis,), keepdims=True))
    is_peak = compared(node, "equal", shifted, 0)
    terms = where(node, is_peak, 0, unary(node, "exp", shifted)), cast(node, is_peak, wide.dtype)
    others, peaks = (reduced(node, "sum", each, (axis,), keepdims=True) for each in terms)
    excess = binary(node, "add", others, binary(node, "subtract", peaks, 1))
    return cast(node, binary(node, "subtract", shifted, unary(node, "log1p", excess)), data.dtype)


def _along_rows(
    lower: Callable[[NodeLowering, Value, int], Value], node: NodeLowering, data: Value
) -> Value:
    """Before operator set 13, a row was all the axes from `axis` on."""
    axis = node.axis(data.rank)
    if node.version >= 13:
        return lower(node, data, axis)
    rows = reshaped(node, data, (*data.dims[:axis], product(data.dims[axis:])))
    return reshaped(node, lower(node, rows, axis), data.dims)


OPERATORS: dict[str, Callable[..., Value]] = {
    **{f"Reduce{name}": functools.partial(_reduce, name) for name in (*_PLAIN, *_AROUND_A_SUM)},
    "CumSum": _cumulative_sum,
    "GlobalAveragePool": functools.partial(_global_pool, "mean"),
    "GlobalMaxPool": functools.partial(_global_pool, "max"),
    "LogSoftmax": functools.partial(_along_rows, _log_softmax),
    "Softmax": functools.partial(_along_rows, _softmax),
}
