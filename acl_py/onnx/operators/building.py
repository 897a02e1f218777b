"""Operators that make a tensor from attributes, sizes or other tensors."""

import math
import weakref
from collections.abc import Callable

import numpy as np
from onnx import SparseTensorProto, TensorProto

from acl_py.functions._support.views import tiles
from acl_py.integers import ceildiv
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.nodes import Node
from acl_py.onnx.operators.formulas import binary, cast, constant
from acl_py.onnx.operators.indexing import scatter_nd
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.views import cut, stretched
from acl_py.onnx.schemas import described
from acl_py.onnx.types import DTYPES
from acl_py.onnx.values import Dim, Dims, Symbol, Value, plain, product, static
from acl_py.tensor_info import MAX_RANK
from acl_py.validate import UNKNOWN, Attribute, Rule
from acl_py.validate.device_rules import BUFFER_SIZE

# In a function or a branch, a node is met for each set of sizes, and those share its tensor.
_CONSTANTS = weakref.WeakKeyDictionary[Node, Value]()
_DIGITS = 4096  # a longer Range is counted out in this base
_STASH_TYPES = {code: DTYPES[code] for code in (TensorProto.FLOAT, TensorProto.DOUBLE)}
_RANGE_FITS = Rule(
    BUFFER_SIZE.id,
    Attribute("length") <= Attribute("most"),
    why="the Range is too long for this device; bring limit nearer to start, or widen delta",
    basis="limit",
)


def _stored(node: NodeLowering, tensor: TensorProto, about: str) -> Value:
    return described(node, node.stored(tensor), about)


def _constant(node: NodeLowering) -> Value:
    node.require(rules.CONSTANT_VALUE, count=len(node.attributes))
    ((name, value),) = node.attributes.items()
    if name == "value":
        if node.node not in _CONSTANTS:
            _CONSTANTS[node.node] = _stored(node, value, name)
        return _CONSTANTS[node.node]
    if name == "sparse_value":
        return _densified(node, value)
    kind = name.removeprefix("value_").removesuffix("s")
    dtype = {"float": "float32", "int": "int64"}.get(kind, kind)
    node.require(rules.DTYPE, name, dtype=dtype)
    return Value.of(np.array(value, dtype))


def _densified(node: NodeLowering, sparse: SparseTensorProto) -> Value:
    values, indices = (
        _stored(node, sparse.values, "values"),
        _stored(node, sparse.indices, "indices"),
    )
    node.require(rules.SIZES, "dims", target=(dims := tuple(sparse.dims)))
    zeros = stretched(node, Value.of(np.zeros((), values.dtype)), dims)
    node.require(rules.INPUT_DTYPE, "indices", dtype=indices.dtype.name, allowed=("int64",))
    if indices.rank == 1:  # they count through the elements in row-major order
        zeros = reshaped(node, zeros, [math.prod(dims)])
        indices = reshaped(node, indices, (*indices.dims, 1))
    return reshaped(node, scatter_nd(node, zeros, indices, values), dims)


def _constant_of_shape(node: NodeLowering, shape: Value) -> Value:
    given = node.attributes.get("value")
    fill = Value.of(np.zeros((), np.float32)) if given is None else _stored(node, given, "value")
    node.require(rules.SCALAR, "value", shape=fill.info.shape)
    dims = node.numbers(shape, "input")
    node.require(rules.SIZES, "input", target=plain(dims))
    return stretched(node, reshaped(node, fill, ()), dims)


def _shape(node: NodeLowering, data: Value) -> Value:
    return Value.listing(data.dims[node.attributes.get("start") : node.attributes.get("end")])


def _size(node: NodeLowering, data: Value) -> Value:
    return reshaped(node, Value.listing((product(data.dims),)), ())


def _range(node: NodeLowering, start: Value, limit: Value, delta: Value) -> Value:
    bounds = node.number(start, "start"), node.number(limit, "limit"), node.number(delta, "delta")
    named = {
        name: UNKNOWN if isinstance(bound, Symbol) else bound
        for name, bound in zip(("start", "limit", "delta"), bounds, strict=True)
    }
    node.require(rules.RANGE_BOUNDS, **named)
    dtype = start.dtype
    working = node.choice("stash_type", _STASH_TYPES) if dtype == "float16" else dtype
    if any(isinstance(bound, Symbol) for bound in bounds):
        return node.fresh([None], dtype)
    first, last, step = bounds
    count = max(_float_count(*bounds) if dtype.kind == "f" else -((first - last) // step), 0)
    node.fresh([count], dtype)
    if (device := node.setting.device) is not None:
        most = device.max_buffer // 8 // _DIGITS * _DIGITS  # it is counted out in int64
        node.require(_RANGE_FITS, length=count, most=most)
    positions, origin, spacing = (
        cast(node, value, working) for value in (counting(node, count), start, delta)
    )
    if working.kind == "f" and (count - 1) * abs(step) > float(np.finfo(working).max):
        # i * delta would overflow where start + i * delta does not. Scaling by 4 is exact.
        origin, spacing = constant(first / 4, working), constant(step / 4, working)
        quarters = _scaled(node, positions, spacing, origin)
        result = binary(node, "multiply", quarters, 4)
    else:
        result = _scaled(node, positions, spacing, origin)
    return cast(node, result, dtype)


def _float_count(start: float, limit: float, delta: float) -> int:
    span = limit - start
    steps = span / delta if math.isfinite(span) else (limit / 2 - start / 2) / delta * 2
    return math.ceil(min(max(steps, 0), 2.0**63))


def _scaled(node: NodeLowering, values: Value, factor: Value, offset: Value) -> Value:
    return binary(node, "add", binary(node, "multiply", values, factor), offset)


def counting(node: NodeLowering, count: Dim) -> Value:
    """0, 1, 2 and so on, with no long list on the host."""
    unwritten = node.fresh([count], np.dtype(np.int64))
    if isinstance(count, Symbol):
        return unwritten
    digits = Value.of(np.arange(min(count, _DIGITS), dtype=np.int64))
    if count <= _DIGITS:
        return digits
    rows = ceildiv(count, _DIGITS)
    column = reshaped(node, counting(node, rows), (rows, 1))
    table = _scaled(node, column, Value.of(np.array(_DIGITS, np.int64)), digits)
    return cut(node, reshaped(node, table, [rows * _DIGITS]), {0: range(count)})


def _concat(node: NodeLowering, *tensors: Value) -> Value:
    return concat_along(node, node.axis(tensors[0].rank), *tensors)


def concat_along(node: NodeLowering, axis: int, *tensors: Value) -> Value:
    given = [tensor.dims for tensor in tensors]
    node.compare(rules.CONCAT_SHAPES, lambda *shapes: {"shapes": shapes, "axis": axis}, *given)
    if len(tensors) == 1:
        return tensors[0]
    columns = list(zip(*given, strict=True))
    dims = [next((dim for dim in each if isinstance(dim, int)), each[0]) for each in columns]
    lengths = static(columns[axis])
    dims[axis] = Symbol() if lengths is None else sum(lengths)
    dst, edge = node.allocate(dims, tensors[0].dtype, tensors), 0
    if dst.on_host and dst.info.size and all(each.constant for each in tensors):  # as for a shape
        np.concatenate([each.array() for each in tensors], axis, out=dst.array())
        return dst
    for tensor, length in zip(tensors, plain(columns[axis]), strict=True):
        slab = None if length is None else range(edge, edge := edge + length)
        node.copy_into(tensor, cut(node, dst, {axis: slab}))
    return dst


def _tile(node: NodeLowering, data: Value, repeats: Value) -> Value:
    counts = node.numbers(repeats, "repeats")
    node.require(rules.LENGTHS, "repeats", lengths=(len(counts), data.rank))
    node.require(rules.SIZES, "repeats", target=plain(counts))
    return _tiled(node, data, counts)


def _tiled(node: NodeLowering, data: Value, counts: Dims) -> Value:
    if set(counts) <= {1}:
        return data
    dims = tuple(map(product, zip(data.dims, counts, strict=True)))
    dst = node.allocate(dims, data.dtype, [data])
    if dst.info.dynamic or dst.info.size == 0:
        return dst
    if sum(size != 1 for size in (*data.dims, *counts)) <= MAX_RANK:
        ((read, written),) = tiles(data.info, dst.info)
        source = Value(read.sizes, read, data.storage)
        node.copy_into(source, Value(written.sizes, written, dst.storage))
        return dst
    for axis, count in enumerate(counts):  # too many axes for one copy
        rows = math.prod(dst.info.sizes[:axis])
        data = _tiled(node, reshaped(node, data, (rows, data.info.size // rows)), (1, count))
    return reshaped(node, data, dims)


OPERATORS: dict[str, Callable[..., Value]] = {
    "Concat": _concat,
    "Constant": _constant,
    "ConstantOfShape": _constant_of_shape,
    "Range": _range,
    "Shape": _shape,
    "Size": _size,
    "Tile": _tile,
}
