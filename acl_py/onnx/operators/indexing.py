"""Operators that take indices, and operators that find them."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from acl_py.kernels import Kernel
from acl_py.kernels.arg_min_max import ArgMinMaxKernel
from acl_py.kernels.gather import GatherKernel
from acl_py.kernels.gather_nd import GatherNDKernel
from acl_py.kernels.lookup_table import LookupTableKernel
from acl_py.kernels.scatter import ScatterKernel
from acl_py.kernels.scatter_elements import ScatterElementsKernel
from acl_py.kernels.top_k import TopKKernel
from acl_py.onnx import folding, rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.views import cut, stretched
from acl_py.onnx.values import Dims, Symbol, Value, plain
from acl_py.validate import UNKNOWN

# The version in which each reduction appeared.
_REDUCTIONS = {"none": 11, "add": 16, "mul": 16, "max": 18, "min": 18, "mean": 29}
_SCATTER_TERMS = {"dst": "data", "indices": "indices", "updates": "updates"}


def _index_checks(
    node: NodeLowering, indices: Value, axes: Dims, *, tuples: bool = False
) -> dict[str, Any]:
    """A kernel's attributes for ONNX's indices, which pick along `axes`.

    Constant ones are checked here and now, which spares each run a wait for the device.
    """
    at_run_time = {"bounds": "raise", "wrap_negative": True}
    if not indices.constant or indices.info.size > folding.LARGEST:
        return at_run_time
    if indices.info.size == 0:
        return {}
    array = indices.array()
    columns = array.reshape(-1, array.shape[-1] if tuples and array.ndim else 1)
    # Where the counts differ, one of the kernel's rules says so.
    for column, size in zip(columns.T, plain(axes), strict=False):
        extremes = {"lowest": int(column.min()), "highest": int(column.max())}
        node.require(rules.INDEX_RANGE, **extremes, size=UNKNOWN if size is None else size)
    return {"wrap_negative": bool(array.min() < 0)}


def _gather(node: NodeLowering, data: Value, indices: Value) -> Value:
    axis = node.axis(data.rank)
    checks = _index_checks(node, indices, data.dims[axis : axis + 1])
    if indices.constant and not indices.rank and not (data.on_host or data.info.dynamic):
        at = int(indices.array()) % data.info.sizes[axis]
        row = cut(node, data, {axis: range(at, at + 1)})
        return reshaped(node, row, data.dims[:axis] + data.dims[axis + 1 :])
    node.is_kernel(GatherKernel, src="data", indices="indices")
    return node.compute(GatherKernel, data, indices, axis=axis, **checks)


def _gather_elements(node: NodeLowering, data: Value, indices: Value) -> Value:
    axis = node.axis(data.rank)
    node.compare(
        rules.GATHER_ELEMENTS_SHAPE,
        lambda inner, outer: {"indices_shape": inner, "shape": outer, "axis": axis},
        indices.dims,
        data.dims,
    )
    pairs = enumerate(zip(indices.dims, data.dims, strict=True))
    shorter = {at: size for at, (size, whole) in pairs if at != axis and size != whole}
    reach = {at: range(size) if isinstance(size, int) else None for at, size in shorter.items()}
    checks = _index_checks(node, indices, data.dims[axis : axis + 1])
    if not reach:
        node.is_kernel(LookupTableKernel, src="data", indices="indices")
    return node.compute(LookupTableKernel, cut(node, data, reach), indices, axis=axis, **checks)


def _gather_nd(node: NodeLowering, data: Value, indices: Value) -> Value:
    if None in indices.info.shape[-1:]:
        raise node.wait_for_rank("output")
    batch_dims = node.attributes.get("batch_dims", 0)
    checks = _index_checks(node, indices, data.dims[batch_dims:], tuples=True)
    node.is_kernel(GatherNDKernel, src="data", indices="indices")
    return node.compute(GatherNDKernel, data, indices, batch_dims=batch_dims, **checks)


def _scatter(
    node: NodeLowering,
    kind: type[Kernel[Any]],
    data: Value,
    indices: Value,
    updates: Value,
    **attributes: Any,
) -> Value:
    known = [name for name, version in _REDUCTIONS.items() if version <= node.version]
    reduction = node.choice("reduction", {name: name for name in known} | {"none": "update"})
    dst = node.allocate(data.dims, data.dtype, (data, indices, updates), kind.config_type.op)
    node.copy_into(data, dst)
    node.write(kind, updates, indices, dst, reduction=reduction, **attributes)
    return dst


def scatter_nd(node: NodeLowering, data: Value, indices: Value, updates: Value) -> Value:
    if indices.dims[-1:] == (0,):  # an index with no components addresses the whole tensor
        zeros = stretched(node, Value.of(np.array(0, np.int64)), (*indices.dims[:-1], 1))
        whole = scatter_nd(node, reshaped(node, data, (1, *data.dims)), zeros, updates)
        return reshaped(node, whole, data.dims)
    checks = _index_checks(node, indices, data.dims, tuples=True)
    return _scatter(node, ScatterKernel, data, indices, updates, **checks)


def _scatter_nd(node: NodeLowering, data: Value, indices: Value, updates: Value) -> Value:
    if indices.dims[-1:] != (0,):
        node.is_kernel(ScatterKernel, **_SCATTER_TERMS)
    return scatter_nd(node, data, indices, updates)


def _scatter_elements(node: NodeLowering, data: Value, indices: Value, updates: Value) -> Value:
    axis = node.axis(data.rank)
    checks = _index_checks(node, indices, data.dims[axis : axis + 1])
    node.is_kernel(ScatterElementsKernel, **_SCATTER_TERMS)
    return _scatter(node, ScatterElementsKernel, data, indices, updates, axis=axis, **checks)


def _arg(operation: str, node: NodeLowering, data: Value) -> Value:
    flags = {name: node.flag(name) for name in ("keepdims", "select_last_index")}
    axis = node.attributes["axis"]
    node.is_kernel(ArgMinMaxKernel, src="data")
    return node.compute(ArgMinMaxKernel, data, operation=operation, axis=axis, **flags)


def _top_k(node: NodeLowering, data: Value, count: Value | None = None) -> tuple[Value, ...]:
    axis, largest = node.axis(data.rank), node.choice("largest", {1: True, 0: False})
    k = node.attributes["k"] if count is None else node.number(count, "K")
    node.require(rules.TOP_K_COUNT, k=plain([k]))
    if isinstance(k, Symbol):
        shape = (*data.dims[:axis], k, *data.dims[axis + 1 :])
        return node.fresh(shape, data.dtype), node.fresh(shape, np.dtype(np.int64))
    node.is_kernel(TopKKernel, src="X", k="K")
    positions = node.compute(TopKKernel, data, k=k, axis=axis, largest=largest)
    settled = len(node.deferred)
    values = node.compute(LookupTableKernel, data, positions, axis=axis)
    del node.deferred[settled:]  # the positions fit the data, whatever its sizes
    return values, positions


OPERATORS: dict[str, Callable[..., Value | tuple[Value, ...]]] = {
    "ArgMax": functools.partial(_arg, "max"),
    "ArgMin": functools.partial(_arg, "min"),
    "Gather": _gather,
    "GatherElements": _gather_elements,
    "GatherND": _gather_nd,
    "Scatter": _scatter_elements,
    "ScatterElements": _scatter_elements,
    "ScatterND": _scatter_nd,
    "TopK": _top_k,
}
