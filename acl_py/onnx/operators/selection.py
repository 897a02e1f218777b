"""Operators that choose elements by their positions or their values."""

from collections.abc import Callable

import numpy as np

from acl_py.kernels.gather import GatherKernel
from acl_py.kernels.scan import ScanKernel
from acl_py.kernels.search_sorted import SearchSortedKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.building import concat_along, counting
from acl_py.onnx.operators.formulas import binary, cast, compared, require_rank, where
from acl_py.onnx.operators.reshaping import reshaped, scalar
from acl_py.onnx.operators.views import cut
from acl_py.onnx.values import Dim, Symbol, Value, plain, product

_INDEX = np.dtype("int64")


def _flat(node: NodeLowering, data: Value) -> Value:
    return reshaped(node, data, [product(data.dims)])


def _trilu(node: NodeLowering, data: Value, diagonal: Value | None = None) -> Value:
    require_rank(node, data, "input", 2)
    rows, columns = (counting(node, size) for size in data.dims[-2:])
    above = binary(node, "subtract", columns, reshaped(node, rows, (*rows.dims, 1)))
    limit = scalar(node, diagonal, "k") if diagonal else 0
    dropped = compared(node, "less" if node.flag("upper") else "greater", above, limit)
    return where(node, dropped, 0, data)


def _one_hot(node: NodeLowering, indices: Value, given: Value, values: Value) -> Value:
    axis, depth = node.axis(indices.rank + 1), node.number(cast(node, given, _INDEX), "depth")
    node.require(rules.SIZES, "depth", target=plain([depth]))
    node.require(rules.ONE_HOT_VALUES, shape=values.info.shape)
    if isinstance(depth, Symbol):
        return node.fresh((*indices.dims[:axis], depth, *indices.dims[axis:]), values.dtype)
    hot = reshaped(
        node, cast(node, indices, _INDEX), (*indices.dims[:axis], 1, *indices.dims[axis:])
    )
    if indices.dtype.kind != "u" and node.version >= 11:
        hot = where(node, compared(node, "less", hot, 0), binary(node, "add", hot, depth), hot)
    classes = reshaped(node, counting(node, depth), (depth, *[1] * (indices.rank - axis)))
    off, on = (cut(node, values, {0: range(at, at + 1)}) for at in range(2))
    return where(node, compared(node, "equal", hot, classes), on, off)


def _true_positions(node: NodeLowering, data: Value) -> Value:
    """Number k, counted from 0, is where the running count of true elements first exceeds k."""
    ones = cast(node, cast(node, _flat(node, data), bool), _INDEX)
    if not isinstance(size := ones.dims[0], int) or size == 0:
        return node.fresh([size and None], _INDEX)
    running = node.compute(ScanKernel, ones)
    count: Dim = node.number(cut(node, running, {0: range(size - 1, size)}), "count")
    return node.compute(SearchSortedKernel, running, counting(node, count), right=True)


def _non_zero(node: NodeLowering, data: Value) -> Value:
    rest, rows = _true_positions(node, data), list[Value]()
    if not data.rank or rest.info.dynamic or not rest.info.size:
        return node.fresh((data.rank, *rest.dims), _INDEX)
    rest = reshaped(node, rest, (1, *rest.dims))
    for size in data.info.sizes[:0:-1]:
        rows.insert(0, binary(node, "remainder", rest, size))
        rest = binary(node, "divide", rest, size)
    return concat_along(node, 0, rest, *rows)


def _compress(node: NodeLowering, data: Value, condition: Value) -> Value:
    require_rank(node, condition, "condition", 1, 1)
    if "axis" not in node.attributes:
        data, node.attributes["axis"] = _flat(node, data), 0
    axis = node.axis(data.rank)
    size, length = data.dims[axis], condition.dims[0]
    if isinstance(size, int) and isinstance(length, int) and length > size:
        condition = cut(node, condition, {0: range(size)})
    return node.compute(GatherKernel, data, _true_positions(node, condition), axis=axis)


def _unique(node: NodeLowering, data: Value) -> tuple[Value, ...]:
    """On the host, which has to read how many there are in any case."""
    if "axis" not in node.attributes:
        data, node.attributes["axis"] = _flat(node, data), 0
    axis, is_sorted = node.axis(data.rank), node.flag("sorted")
    if (array := node.read(data)) is None:
        count = Symbol()
        distinct = node.fresh((*data.dims[:axis], count, *data.dims[axis + 1 :]), data.dtype)
        return distinct, *(node.fresh([n], _INDEX) for n in (count, data.dims[axis], count))
    _, first, inverse, counts = np.unique(array, True, True, True, axis if data.rank > 1 else None)
    order = np.arange(len(first)) if is_sorted else first.argsort()
    indices = first[order], order.argsort()[inverse.ravel()], counts[order]
    return Value.of(array.take(first[order], axis)), *(Value.of(n.astype(_INDEX)) for n in indices)


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "Compress": _compress,
    "NonZero": _non_zero,
    "OneHot": _one_hot,
    "Trilu": _trilu,
    "Unique": _unique,
}
