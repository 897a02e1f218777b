"""Interval reasoning: the least and the greatest that each integer tensor can hold."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from acl_py.dtypes import DType
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import Node
from acl_py.onnx.values import Dim, Opaque, Value

_LARGEST = 2**63 - 1
_ORIGINS = 3  # so many are named


class Range(NamedTuple):
    """Both ends are included.

    Attributes:
        origins: If it is too wide for int32, the values at which it became so.
    """

    low: int
    high: int
    origins: tuple[str, ...] = ()

    @classmethod
    def of(cls, dtype: DType) -> "Range":
        return cls(0, 1) if dtype.kind == "b" else cls(np.iinfo(dtype).min, np.iinfo(dtype).max)

    def within(self, other: "Range") -> bool:
        return other.low <= self.low and self.high <= other.high


INT32 = Range.of(np.dtype(np.int32))

# Operators that only pick or move elements, and the inputs that those come from.
MOVING = {
    **dict.fromkeys(("Compress", "Expand", "Flatten", "Identity", "Reshape", "Slice"), slice(1)),
    **dict.fromkeys(("Split", "Squeeze", "Tile", "Transpose", "Unsqueeze"), slice(1)),
    **dict.fromkeys(("Gather", "GatherElements", "GatherND"), slice(1)),
    "Concat": slice(None),
    "Where": slice(1, None),
}


def of(
    graph: Graph, values: Mapping[str, Value | Opaque], given: Mapping[str, Range]
) -> dict[str, Range]:
    """The ranges of a traced graph's integers and bools. Those `given` are taken on trust."""
    found: dict[str, Range] = {}

    def note(name: str, proved: Range | None, sources: Sequence[Range] = ()) -> None:
        value = values.get(name)
        if not isinstance(value, Value) or value.dtype.kind == "f":
            return
        whole = Range.of(value.dtype)
        if value.constant:
            found[name] = _extremes(value)
            return
        low, high, _ = proved if proved and proved.within(whole) else whole  # else it may wrap
        stated = given.get(name, whole)
        own = Range(max(low, stated.low), min(high, stated.high))
        origins = dict.fromkeys(origin for each in (*sources, stated) for origin in each.origins)
        wide = (*origins,)[:_ORIGINS] or (name,)
        found[name] = own if own.within(INT32) else own._replace(origins=wide)

    for name in (*graph.inputs, *graph.captures, *graph.weights):
        note(name, None)
    for node in graph.nodes:
        operands = [values.get(name) for name in node.inputs]
        is_known = not any(isinstance(each, Opaque) for each in operands)
        inputs = [found.get(name) for name in node.inputs]
        for at, name in enumerate(node.outputs):
            value = values.get(name)
            if is_known and isinstance(value, Value) and value.dtype.kind in "iu":
                proved = _proved(node, at, graph, operands, inputs)
                sources = inputs[MOVING.get(node.op, slice(None))] if proved else ()
                note(name, proved, [*filter(None, sources)])
            else:
                note(name, None)
    return found


def _extremes(value: Value) -> Range:
    if value.info.size == 0:
        return Range(0, 0)
    array = value.array()
    distinct = array[tuple(slice(None if step else 1) for step in array.strides)]  # of an Expand
    return Range(int(distinct.min()), int(distinct.max()))


def _hull(*ranges: Range) -> Range:
    return Range(min(each.low for each in ranges), max(each.high for each in ranges))


def _corners(function: Callable[..., int]) -> Callable[..., Range]:
    """For a function of a few operands that is monotonic in each while the others stay."""

    def bound(*ranges: Range) -> Range:
        results = [function(*each) for each in itertools.product(*(r[:2] for r in ranges))]
        return Range(min(results), max(results))

    return bound


def _each_end(pick: Callable[[Iterable[int]], int]) -> Callable[..., Range]:
    return lambda *ranges: Range(pick(r.low for r in ranges), pick(r.high for r in ranges))


def _magnitude(given: Range) -> int:
    return max(-given.low, given.high)


def _quotient(lhs: Range, rhs: Range) -> Range:
    if rhs.low > 0 or rhs.high < 0:  # it rounds towards zero
        return _corners(lambda a, b: abs(a) // abs(b) * (-1 if a * b < 0 else 1))(lhs, rhs)
    return Range(-_magnitude(lhs), _magnitude(lhs))


_ARITHMETIC: dict[str, Callable[..., Range]] = {
    "Abs": lambda x: Range(0, _magnitude(x)),
    "Add": _corners(operator.add),
    "Div": _quotient,
    "Max": _each_end(max),
    "Min": _each_end(min),
    "Mul": _corners(operator.mul),
    "Neg": _corners(operator.neg),
    "Range": lambda start, limit, _: _hull(start, limit),
    "Sign": lambda _: Range(-1, 1),
    "Sub": _corners(operator.sub),
}


def _most(dims: Iterable[Dim]) -> int:
    """The number of elements, at most."""
    return min(math.prod(dim if isinstance(dim, int) else _LARGEST for dim in dims), _LARGEST)


def _proved(
    node: Node, output: int, graph: Graph, values: Sequence[Any], inputs: Sequence[Any]
) -> Range | None:
    """That of one of the node's integer outputs, from its inputs' values and ranges."""
    given = {each.name: onnx.helper.get_attribute_value(each) for each in node.proto.attribute}
    zero = Range(0, 0)
    match node.op:
        case op if op in MOVING:
            return _hull(*inputs[MOVING[op]])
        case op if op in _ARITHMETIC:
            return _ARITHMETIC[op](*inputs)
        case "Cast" | "CastLike":
            return inputs[0]  # type: ignore[no-any-return]
        case "Clip":
            data, low, high = (*inputs, None, None)[:3]
            data = _ARITHMETIC["Max"](data, low or data)
            return _ARITHMETIC["Min"](data, high or data)
        case "Mod":
            most = max(_magnitude(inputs[1]) - 1, 0)
            signs = inputs[0 if given.get("fmod") else 1]
            return Range(-most * (signs.low < 0), most * (signs.high > 0))
        case "Pad":
            return _hull(inputs[0], (*inputs, None)[2] or zero)
        case "Scatter" | "ScatterElements" | "ScatterND":
            replaces = given.get("reduction", b"none") in (b"none", b"min", b"max")
            return _hull(inputs[0], inputs[2]) if replaces else None
        case "ReduceMax" | "ReduceMin":  # of no elements, it is the dtype's own limit
            is_filled = all(isinstance(dim, int) and dim for dim in values[0].dims)
            return inputs[0] if is_filled else None
        case "ReduceSum" | "CumSum":
            return _ARITHMETIC["Mul"](inputs[0], Range(0, _terms(given, values)))
        case "TopK" if output == 0:
            return inputs[0]  # type: ignore[no-any-return]
        case "ArgMax" | "ArgMin" | "TopK":
            axis = given.get("axis", -1 if node.op == "TopK" else 0)
            return Range(0, max(_most([values[0].dims[axis]]) - 1, 0))
        case "NonZero":
            return Range(0, max((_most([dim]) for dim in values[0].dims), default=0))
        case "ConstantOfShape":
            return (
                _extremes(fill) if isinstance(fill := graph.read(given["value"]), Value) else None
            )
    return None


def _terms(given: Mapping[str, Any], values: Sequence[Any]) -> int:
    """How many elements a sum adds, at most."""
    dims, listed = values[0].dims, (*values, None)[1]
    axes = listed.array().ravel().tolist() if listed and listed.constant else given.get("axes")
    return max(_most([dims[axis] for axis in axes] if axes else dims), 1)
