"""The normalisations. Whatever `stash_type` says, they compute in float32 or else float64."""

from collections.abc import Callable
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.kernels.batch_norm import BatchNormKernel
from acl_py.kernels.local_response_norm import LocalResponseNormKernel
from acl_py.kernels.normalization import NormalizationKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import binary, cast, reduced, require_rank, unary, widened
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.views import stretched
from acl_py.onnx.types import DTYPES
from acl_py.onnx.values import Value, plain, product


def _normalized(
    node: NodeLowering, kind: type[Kernel[Any]], *inputs: Value | None, **how: Any
) -> Value:
    """In the widest of the inputs' dtypes."""
    common = np.result_type(*(each.dtype for each in inputs if each))
    operands = (each and cast(node, each, common) for each in inputs)
    node.is_kernel(kind, src="X", weight="scale", bias="B")
    return node.compute(kind, *operands, epsilon=node.attributes["epsilon"], **how)


def _batch(
    node: NodeLowering, data: Value, scale: Value, bias: Value, mean: Value, variance: Value
) -> tuple[Value, ...]:
    trains = node.flag("training_mode") or any(node.node.outputs[1:])
    node.require(rules.INFERENCE, training=trains)
    rows, vectors = data, [mean, variance, scale, bias]
    if not node.attributes.get("spatial", 1) and data.rank > 2:  # each place has its own statistics
        rows = reshaped(node, data, (data.dims[0], product(data.dims[1:])))
        vectors = [reshaped(node, each, [product(each.dims)]) for each in vectors]
    result = cast(node, _normalized(node, BatchNormKernel, rows, *vectors), data.dtype)
    return (reshaped(node, result, data.dims),) * len(node.node.outputs)


def _layer(
    node: NodeLowering, data: Value, scale: Value, bias: Value | None = None
) -> tuple[Value, ...]:
    axes = tuple(range(node.axis(data.rank), data.rank))
    result = _normalized(node, NormalizationKernel, data, scale, bias, axes=axes)
    if not any(node.node.outputs[1:]):
        return result, result, result
    stash = node.choice("stash_type", {code: t for code, t in DTYPES.items() if t.kind == "f"})
    mean = reduced(node, "mean", wide := widened(node, data), axes, keepdims=True)
    centred = binary(node, "subtract", wide, mean)
    variance = reduced(node, "mean", binary(node, "multiply", centred, centred), axes, True)
    spread = unary(node, "rsqrt", binary(node, "add", variance, node.attributes["epsilon"]))
    return result, cast(node, mean, stash), cast(node, spread, stash)


def _rms(node: NodeLowering, data: Value, scale: Value) -> Value:
    axes = tuple(range(node.axis(data.rank), data.rank))
    result = _normalized(node, NormalizationKernel, data, scale, operation="rms", axes=axes)
    return cast(node, result, scale.dtype)


def _instance(node: NodeLowering, *inputs: Value) -> Value:
    return _normalized(node, NormalizationKernel, *inputs, operation="instance")


def _group(node: NodeLowering, data: Value, *factors: Value) -> Value:
    require_rank(node, data, "X", 2)
    groups, channels = node.attributes["num_groups"], data.dims[1]
    node.require(rules.DIVIDES, "num_groups", parts=groups, shape=plain([channels]))

    def for_each_channel(factor: Value) -> Value:
        node.require(rules.RESHAPE_SIZE, "scale, bias", shape=factor.info.shape, target=(groups,))
        size = channels // groups if isinstance(channels, int) else None
        repeated = stretched(node, reshaped(node, factor, (groups, 1)), (groups, size))
        return reshaped(node, repeated, [channels])

    if node.version < 21:  # there was one for each group
        factors = tuple(map(for_each_channel, factors))
    return _normalized(node, NormalizationKernel, data, *factors, operation="group", groups=groups)


def _lp(node: NodeLowering, data: Value) -> Value:
    how = {"operation": node.choice("p", {1: "l1", 2: "l2"}), "axes": (node.axis(data.rank),)}
    return node.compute(NormalizationKernel, data, epsilon=0.0, **how)


def _local_response(node: NodeLowering, data: Value) -> Value:
    how = {name: node.attributes[name] for name in ("size", "alpha", "beta")}
    node.is_kernel(LocalResponseNormKernel, src="X", k="bias")
    return node.compute(LocalResponseNormKernel, data, k=node.attributes["bias"], **how)


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "BatchNormalization": _batch,
    "GroupNormalization": _group,
    "InstanceNormalization": _instance,
    "LayerNormalization": _layer,
    "LpNormalization": _lp,
    "LRN": _local_response,
    "RMSNormalization": _rms,
}
