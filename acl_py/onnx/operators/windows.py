"""Operators that slide a window over an image: convolutions and pooling."""

import functools
from collections.abc import Callable
from typing import Any

from acl_py.kernels.common.sliding import same_padding
from acl_py.kernels.convolution import ConvolutionKernel
from acl_py.kernels.pooling import PoolingKernel, PoolingPositionsKernel
from acl_py.kernels.transposed_convolution import TransposedConvolutionKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import require_rank
from acl_py.onnx.values import Dims, Value, plain, static

_TERMS = {"src": "X", "weight": "W", "bias": "B", "groups": "group"}
_AUTO_PAD = {name: name for name in ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")}


def _per_axis(node: NodeLowering, name: str, count: int, default: int) -> tuple[int, ...]:
    given = tuple(node.attributes.get(name) or [default] * count)
    node.require(rules.LENGTHS, name, lengths=(len(given), count))
    return given


def _halved(totals: list[int], auto_pad: str) -> dict[str, Any]:
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    before, after = (less, more) if auto_pad == "SAME_UPPER" else (more, less)
    return {"pad_before": tuple(before), "pad_after": tuple(after)}


def _as_given(node: NodeLowering, data: Value) -> tuple[dict[str, Any], str]:
    """A kernel's attributes, before `auto_pad` has its say, and that."""
    require_rank(node, data, "X", 3, 5)
    axes, auto_pad = data.rank - 2, node.choice("auto_pad", _AUTO_PAD)
    pads = _per_axis(node, "pads", 2 * axes, 0) if auto_pad == "NOTSET" else (0,) * 2 * axes
    how = {name: _per_axis(node, f"{name}s", axes, 1) for name in ("stride", "dilation")}
    return how | {"pad_before": pads[:axes], "pad_after": pads[axes:]}, auto_pad


def _numbers(dims: Dims) -> list[int]:
    """Where a size is not known, nor is the result's, and any padding will do."""
    return [dim if isinstance(dim, int) else 1 for dim in dims]


def _sliding(node: NodeLowering, data: Value, window: Dims) -> dict[str, Any]:
    how, auto_pad = _as_given(node, data)
    if auto_pad.startswith("SAME"):
        axes = zip(
            _numbers(data.dims[2:]), _numbers(window), how["stride"], how["dilation"], strict=False
        )
        totals = [same_padding(n, taps, max(step, 1), gap) for n, taps, step, gap in axes]
        how |= _halved(totals, auto_pad)
    return how


def _window(node: NodeLowering, weight: Value) -> Dims:
    if given := node.attributes.get("kernel_shape"):
        node.require(rules.KERNEL_SHAPE, kernel_shape=tuple(given), shape=plain(weight.dims[2:]))
    return weight.dims[2:]


def convolving(node: NodeLowering, data: Value, weight: Value) -> dict[str, Any]:
    return _sliding(node, data, _window(node, weight)) | {"groups": node.attributes["group"]}


def _convolution(
    node: NodeLowering, data: Value, weight: Value, bias: Value | None = None
) -> Value:
    node.is_kernel(ConvolutionKernel, **_TERMS)
    return node.compute(ConvolutionKernel, data, weight, bias, **convolving(node, data, weight))


def _transposed(node: NodeLowering, data: Value, weight: Value, bias: Value | None = None) -> Value:
    (how, auto_pad), window, axes = _as_given(node, data), _window(node, weight), data.rank - 2
    require_rank(node, weight, "W", data.rank, data.rank)
    extra, sizes = _per_axis(node, "output_padding", axes, 0), _numbers(data.dims[2:])
    wanted = node.attributes.get("output_shape", [])
    if is_given := bool(wanted):
        wanted = wanted[2:] if len(wanted) == data.rank else wanted
        node.require(rules.LENGTHS, "output_shape", lengths=(len(wanted), axes))
    elif auto_pad.startswith("SAME"):
        wanted = [size * step for size, step in zip(sizes, how["stride"], strict=True)]
    if wanted:
        columns = sizes, _numbers(window), how["stride"], how["dilation"], extra, wanted
        totals = [
            step * (size - 1) + more + (taps - 1) * gap + 1 - result
            for size, taps, step, gap, more, result in zip(*columns, strict=True)
        ]
        how |= _halved([max(total, 0) for total in totals], auto_pad)
        extra = tuple(more - min(total, 0) for more, total in zip(extra, totals, strict=True))
    how |= {"output_padding": extra, "groups": node.attributes["group"]}
    node.is_kernel(TransposedConvolutionKernel, **_TERMS)
    result = node.compute(TransposedConvolutionKernel, data, weight, bias, **how)
    if is_given and static(result.dims[2:]) is None:
        return node.fresh((*result.dims[:2], *wanted), result.dtype)
    return result


def _pool(mode: str, node: NodeLowering, data: Value) -> tuple[Value, ...]:
    how = _sliding(node, data, window := tuple(node.attributes["kernel_shape"]))
    rounds_up = node.flag("ceil_mode") and node.attributes["auto_pad"] == "NOTSET"
    how |= {"kernel_size": window, "ceil_mode": rounds_up}
    node.is_kernel(PoolingPositionsKernel if node.wants(1) else PoolingKernel, src="X")
    if node.wants(1):
        how |= {"count_from": "tensor", "column_major": node.flag("storage_order")}
        return node.compute_all(PoolingPositionsKernel, data, **how)
    how |= {"mode": mode, "count_include_pad": node.flag("count_include_pad")}
    return node.compute_all(PoolingKernel, data, **how) * 2


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "AveragePool": functools.partial(_pool, "average"),
    "Conv": _convolution,
    "ConvTranspose": _transposed,
    "MaxPool": functools.partial(_pool, "max"),
}
