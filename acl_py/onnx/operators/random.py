"""Random numbers: a function of the seed, the output's name and the element's position alone."""

import functools
import hashlib
import math
import struct
from collections.abc import Callable

import numpy as np
from onnx import TensorProto

from acl_py.dtypes import DType
from acl_py.kernels.common.philox import PhiloxKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.building import counting
from acl_py.onnx.operators.formulas import binary, cast, unary
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.types import CODES, DTYPES
from acl_py.onnx.values import Value

_FLOATS = {
    code: DTYPES[code] for code in (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.DOUBLE)
}


def _fractions(node: NodeLowering, count: int, dtype: DType, draw: int) -> Value:
    """From 0 up to 1, in even steps. Each draw of each node has a stream of its own."""
    name = ascii((*node.caller, node.node.outputs[0], node.attributes.get("seed"), draw))
    stream = hashlib.sha256(name.encode()).digest()[:8]
    words = struct.unpack("<4I", node.setting.seed.to_bytes(8, "little") + stream)
    bits, digits = (
        node.compute(PhiloxKernel, counting(node, count), words=words),
        np.finfo(dtype).nmant + 1,
    )
    steps = binary(node, "right_shift", bits, 64 - digits)
    return binary(
        node, "multiply", cast(node, steps, np.promote_types(dtype, "float32")), 2.0**-digits
    )


def _uniform(node: NodeLowering, count: int, dtype: DType) -> Value:
    low, high = node.attributes["low"], node.attributes["high"]
    spread = binary(node, "multiply", _fractions(node, count, dtype, 0), high - low)
    return binary(node, "add", spread, low)


def _normal(node: NodeLowering, count: int, dtype: DType) -> Value:
    """Box and Muller's transform."""
    first, second = (_fractions(node, count, np.promote_types(dtype, "float32"), n) for n in (0, 1))
    logarithm = unary(node, "log1p", unary(node, "negative", first))
    radius = unary(node, "sqrt", binary(node, "multiply", logarithm, -2))
    cosine = unary(node, "cos", binary(node, "multiply", second, math.tau))
    spread = binary(
        node, "multiply", binary(node, "multiply", radius, cosine), node.attributes["scale"]
    )
    return binary(node, "add", spread, node.attributes["mean"])


def _random(
    draw: Callable[[NodeLowering, int, DType], Value], node: NodeLowering, like: Value | None = None
) -> Value:
    if like is None:
        node.require(rules.SIZES, "shape", target=tuple(node.attributes["shape"]))
    else:
        node.attributes.setdefault("dtype", CODES[like.dtype.name])
    result = node.fresh(
        like.dims if like else node.attributes["shape"], node.choice("dtype", _FLOATS)
    )
    if result.info.dynamic:
        return result
    drawn = cast(node, draw(node, result.info.size, result.dtype), result.dtype)
    return reshaped(node, drawn, result.dims)


OPERATORS: dict[str, Callable[..., Value]] = {
    f"Random{name}{like}": functools.partial(_random, draw)
    for name, draw in (("Normal", _normal), ("Uniform", _uniform))
    for like in ("", "Like")
}
