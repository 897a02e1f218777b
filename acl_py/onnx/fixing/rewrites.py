"""Other ways to say a node, with the same bits. Each adds nodes to a patch, the result's last.

One that adds none does not apply. Every size is known, and none is 0.
"""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
import onnx

from acl_py.onnx.fixing.scopes import Patch
from acl_py.onnx.nodes import Node
from acl_py.onnx.schemas import schema_of
from acl_py.onnx.values import Value

_Shape = tuple[int, ...]


class _Shaped(NamedTuple):
    name: str
    shape: _Shape


@attrs.frozen
class Site:
    """A node with one result, and the patch that is to take its place."""

    node: Node
    patch: Patch

    def value(self, name: str) -> Value:
        value = self.patch.scope.values[name]
        assert isinstance(value, Value)
        return value

    def input(self, at: int) -> _Shaped:
        return _Shaped(name := self.node.inputs[at], self.value(name).info.sizes)

    @property
    def result(self) -> Value:
        return self.value(self.node.outputs[0])

    @property
    def schema(self) -> Any:
        return schema_of(self.node, self.patch.scope.graph)

    @property
    def attributes(self) -> dict[str, Any]:
        return {
            each.name: onnx.helper.get_attribute_value(each) for each in self.node.proto.attribute
        }

    def axis(self) -> int:
        axis: int = self.attributes.get("axis", self.schema.attributes["axis"].default_value.i)
        return axis % len(self.input(0).shape)

    def reshaped(self, operand: _Shaped, shape: Sequence[int]) -> str:
        if operand.shape == tuple(shape):
            return operand.name
        return self.patch.add("Reshape", operand.name, self.patch.sizes(shape))

    def again(self, inputs: Sequence[str], shape: _Shape, **changes: Any) -> None:
        """The same operator on other inputs, where its result has this other shape."""
        name = self.patch.add(self.node.op, *inputs, **self.attributes | changes)
        self.reshaped(_Shaped(name, shape), self.result.info.sizes)


def _around(shape: _Shape, first: int, end: int) -> _Shape:
    """As three axes, of which the middle one holds those from `first` up to `end`."""
    return math.prod(shape[:first]), math.prod(shape[first:end]), math.prod(shape[end:])


def _one_matrix(site: Site) -> None:
    at = 3 if site.node.op == "QLinearMatMul" else 1
    lhs, rhs, inputs = site.input(0), site.input(at), [*site.node.inputs]
    if math.prod(rhs.shape[:-2]) == 1:
        rows, inner = math.prod(lhs.shape[:-1]), lhs.shape[-1]
        columns = math.prod(rhs.shape) // inner
        inputs[0], inputs[at] = (
            site.reshaped(lhs, (rows, inner)),
            site.reshaped(rhs, (inner, columns)),
        )
        site.again(inputs, (rows, columns))


def _as_image(site: Site) -> None:
    """Of one row."""
    if len(site.input(0).shape) != 3:
        return
    inputs, given = [*site.node.inputs], site.attributes
    weights = [3 if site.node.op == "QLinearConv" else 1] * ("Conv" in site.node.op)
    for at in (0, *weights):
        *outer, length = site.input(at).shape
        inputs[at] = site.reshaped(site.input(at), (*outer, 1, length))
    firsts = dict.fromkeys(("dilations", "kernel_shape", "output_shape", "strides"), 1)
    firsts |= {"output_padding": 0, "pads": 0}
    changes = {
        name: [number for each in given[name] for number in (firsts[name], each)]
        for name in firsts.keys() & given.keys()
    }
    *outer, length = site.result.info.sizes
    site.again(inputs, (*outer, 1, length), **changes)


def _one_axis(site: Site) -> None:
    """Our sums take several axes in row-major order, so joining them keeps each rounding."""
    data, given = site.input(0), site.attributes
    rank, listed = len(data.shape), given.get("axes", [])
    if any(site.node.inputs[1:]):
        if (array := site.patch.scope.constant(site.node.inputs[1])) is None:
            return
        listed = array.ravel().tolist()
    if not rank or (not listed and given.get("noop_with_empty_axes")):
        return
    axes = sorted(axis % rank for axis in listed or range(rank))
    if axes[-1] - axes[0] >= len(axes):
        order = [*(axis for axis in range(rank) if axis not in axes), *axes]
        moved = site.patch.add("Transpose", data.name, perm=order)
        data = _Shaped(moved, tuple(data.shape[axis] for axis in order))
        axes = [*range(rank - len(axes), rank)]
    outer, count, inner = _around(data.shape, axes[0], axes[-1] + 1)
    inputs = [site.reshaped(data, (outer, count, inner))]
    if "axes" in site.schema.attributes:
        site.again(inputs, (outer, 1, inner), axes=[1], keepdims=1)
    else:
        site.again([*inputs, site.patch.sizes([1])], (outer, 1, inner), keepdims=1)


def _three_axes(site: Site) -> None:
    data, axis, is_arg = site.input(0), site.axis(), site.node.op.startswith("Arg")
    takes_the_rest = not is_arg and site.schema.since_version < 13
    outer, count, inner = _around(data.shape, axis, len(data.shape) if takes_the_rest else axis + 1)
    inputs = [site.reshaped(data, (outer, count, inner))]
    if is_arg:
        site.again(inputs, (outer, inner), axis=1, keepdims=0)
    else:
        site.again(inputs, (outer, count, inner), axis=1)


def _fewer_axes(site: Site) -> None:
    """Without the axes of size 1, and with those joined that stay neighbours."""
    data = site.input(0)
    kept = [axis for axis, size in enumerate(data.shape) if size > 1]
    perm = site.attributes.get("perm", range(len(data.shape))[::-1])
    order = enumerate(axis for axis in perm if axis in kept)
    grouped = itertools.groupby(order, lambda each: kept.index(each[1]) - each[0])
    runs = [tuple(axis for _, axis in run) for _, run in grouped]
    sizes = {run: math.prod(data.shape[axis] for axis in run) for run in sorted(runs)}
    if len(runs) < 2:
        site.reshaped(data, site.result.info.sizes)
    else:
        joined = site.reshaped(data, [*sizes.values()])
        site.again([joined], tuple(sizes[run] for run in runs), perm=[*map([*sizes].index, runs)])


def _tiled(site: Site, operand: _Shaped) -> str:
    """In the result's shape."""
    whole = site.result.info.sizes
    name = site.reshaped(operand, shape := (1,) * (len(whole) - len(operand.shape)) + operand.shape)
    repeats = [size // own for size, own in zip(whole, shape, strict=True)]
    return name if shape == whole else site.patch.add("Tile", name, site.patch.sizes(repeats))


def _where(site: Site) -> None:
    site.patch.add("Where", *(_tiled(site, site.input(at)) for at in range(3)))


def _from_the_start(site: Site) -> None:
    data = site.input(0)
    if (indices := site.patch.scope.constant(site.node.inputs[1])) is not None:
        counted = site.patch.store(np.asarray(indices % data.shape[site.axis()]))
        site.again([data.name, counted], site.result.info.sizes)


def _gather_nd(site: Site) -> None:
    data, indices = site.input(0), site.patch.scope.constant(site.node.inputs[1])
    if indices is None or site.attributes.get("batch_dims"):
        return
    _, count, inner = _around(data.shape, 0, k := indices.shape[-1])
    if count <= 2**31:
        rows = np.ravel_multi_index((*indices.reshape(-1, k).T,), data.shape[:k], "wrap")
        table, picks = site.reshaped(data, (count, inner)), site.patch.store(rows.astype(np.int32))
        picked = site.patch.add("Gather", table, picks)
        site.reshaped(_Shaped(picked, (rows.size, inner)), site.result.info.sizes)


def _unequal(site: Site) -> None:
    """NaN is unequal to itself, and true is unequal to 0."""
    data = other = site.node.inputs[0]
    if site.result.dtype == "bool":
        if site.node.op == "Cast":
            other = site.patch.store(np.zeros((), site.value(data).dtype))
        site.patch.add("Not", site.patch.add("Equal", data, other))


def _reciprocal(site: Site) -> None:
    site.patch.add("Div", site.patch.store(np.ones((), site.result.dtype)), site.node.inputs[0])


def _ceil(site: Site) -> None:
    site.patch.add("Neg", site.patch.add("Floor", site.patch.add("Neg", site.node.inputs[0])))


def _in_pairs(site: Site) -> None:
    op = "Add" if site.node.op == "Sum" else site.node.op
    if op != "Add" or site.result.dtype != "float16":  # which is rounded only at the end
        functools.reduce(functools.partial(site.patch.add, op), site.node.inputs)


_WINDOWS = "AveragePool Conv ConvInteger ConvTranspose MaxPool QLinearConv"
_BY_CHANNEL = "BatchNormalization GlobalAveragePool GlobalMaxPool InstanceNormalization"

# By operator: what it becomes, and how.
REWRITES: dict[str, tuple[str, Callable[[Site], None]]] = {
    op: (becomes, rewrite)
    for ops, becomes, rewrite in (
        ("MatMul MatMulInteger QLinearMatMul", "with the batch as rows", _one_matrix),
        (f"{_WINDOWS} {_BY_CHANNEL}", "from 1-D to 2-D", _as_image),
        ("ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum", "along one axis", _one_axis),
        ("ArgMax ArgMin LogSoftmax Softmax", "on three axes", _three_axes),
        ("Transpose", "on fewer axes", _fewer_axes),
        ("Where", "with no broadcasting", _where),
        ("Gather", "with no negative index", _from_the_start),
        ("GatherND", "as Gather", _gather_nd),
        ("Cast IsNaN", "as Equal and Not", _unequal),
        ("Reciprocal", "as Div", _reciprocal),
        ("Ceil", "as Floor and Neg", _ceil),
        ("Max Min Sum", "two inputs at a time", _in_pairs),
    )
    for op in ops.split()
}
