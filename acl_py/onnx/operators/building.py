"""Operators that make a tensor from attributes, sizes or pieces."""

import math
from collections.abc import Callable

import numpy as np
from onnx import SparseTensorProto, TensorProto

from acl_py.functions.pieces import tiles
from acl_py.kernels.arithmetic import ArithmeticKernel
from acl_py.onnx import rules
from acl_py.onnx.graph import read_tensor
from acl_py.onnx.lowering import Lowering
from acl_py.onnx.operators.indexing import scatter_nd
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.views import cut, stretched
from acl_py.onnx.schemas import described
from acl_py.onnx.types import DTYPES
from acl_py.onnx.values import Dims, Symbol, Value, plain, product, static
from acl_py.tensor_info import MAX_RANK

_DIGITS = 4096  # a longer Range is counted out in this base
_STASH_TYPES = {code: DTYPES[code] for code in (TensorProto.FLOAT, TensorProto.DOUBLE)}


def _stored(node: Lowering, tensor: TensorProto, about: str) -> Value:
    return described(node, read_tensor(tensor), about)


def _constant(node: Lowering) -> Value:
    node.require(rules.CONSTANT_VALUE, count=len(node.attributes))
    ((name, value),) = node.attributes.items()
    if name == "value":
        return _stored(node, value, name)
    if name == "sparse_value":
        return _densified(node, value)
    kind = name.removeprefix("value_").removesuffix("s")
    dtype = {"float": "float32", "int": "int64"}.get(kind, kind)
    node.require(rules.DTYPE, name, dtype=dtype)
    return Value.of(np.array(value, dtype))


def _densified(node: Lowering, sparse: SparseTensorProto) -> Value:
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


def _constant_of_shape(node: Lowering, shape: Value) -> Value:
    given = node.attributes.get("value")
    fill = Value.of(np.zeros((), np.float32)) if given is None else _stored(node, given, "value")
    node.require(rules.SCALAR, "value", shape=fill.info.shape)
    dims = node.numbers(shape, "input")
    node.require(rules.SIZES, "input", target=plain(dims))
    return stretched(node, reshaped(node, fill, ()), dims)


def _shape(node: Lowering, data: Value) -> Value:
    return Value.listing(data.dims[node.attributes.get("start") : node.attributes.get("end")])


def _range(node: Lowering, start: Value, limit: Value, delta: Value) -> Value:
    bounds = node.number(start, "start"), node.number(limit, "limit"), node.number(delta, "delta")
    node.require(rules.RANGE_BOUNDS, start_limit_delta=plain(bounds))
    dtype = start.dtype
    working = node.choice("stash_type", _STASH_TYPES) if dtype == "float16" else dtype
    if any(isinstance(bound, Symbol) for bound in bounds):
        return node.fresh([None], dtype)
    first, last, step = bounds
    count = math.ceil((last - first) / step) if dtype.kind == "f" else -((first - last) // step)
    positions, origin, spacing = (
        value if value.dtype == working else node.copy(value, working)
        for value in (_counting(node, max(count, 0)), start, delta)
    )
    result = _scaled(node, positions, spacing, origin)
    return result if working == dtype else node.copy(result, dtype)


def _scaled(node: Lowering, values: Value, factor: Value, offset: Value) -> Value:
    scaled = node.compute(ArithmeticKernel, values, factor, operation="multiply")
    return node.compute(ArithmeticKernel, scaled, offset, operation="add")


def _counting(node: Lowering, count: int) -> Value:
    """0, 1, 2 and so on, with no long list on the host."""
    node.fresh([count], np.dtype(np.int64))
    digits = Value.of(np.arange(min(count, _DIGITS), dtype=np.int64))
    if count <= _DIGITS:
        return digits
    rows = -(-count // _DIGITS)
    column = reshaped(node, _counting(node, rows), (rows, 1))
    table = _scaled(node, column, Value.of(np.array(_DIGITS, np.int64)), digits)
    return cut(node, reshaped(node, table, [rows * _DIGITS]), {0: range(count)})


def _concat(node: Lowering, *pieces: Value) -> Value:
    axis, shapes = node.axis(pieces[0].rank), tuple(piece.info.shape for piece in pieces)
    node.require(rules.CONCAT_SHAPES, shapes=shapes, axis=axis)
    if len(pieces) == 1:
        return pieces[0]
    columns = list(zip(*(piece.dims for piece in pieces), strict=True))
    dims = [next((dim for dim in each if isinstance(dim, int)), each[0]) for each in columns]
    lengths = static(columns[axis])
    dims[axis] = Symbol() if lengths is None else sum(lengths)
    dst, edge = node.allocate(dims, pieces[0].dtype, pieces), 0
    for piece, length in zip(pieces, plain(columns[axis]), strict=True):
        slab = None if length is None else range(edge, edge := edge + length)
        node.copy_into(piece, cut(node, dst, {axis: slab}))
    return dst


def _tile(node: Lowering, data: Value, repeats: Value) -> Value:
    counts = node.numbers(repeats, "repeats")
    node.require(rules.LENGTHS, "repeats", lengths=(len(counts), data.rank))
    node.require(rules.SIZES, "repeats", target=plain(counts))
    return _tiled(node, data, counts)


def _tiled(node: Lowering, data: Value, counts: Dims) -> Value:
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
    "Tile": _tile,
}
