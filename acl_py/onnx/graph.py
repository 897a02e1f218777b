"""Reading a model that may be damaged. Nothing here opens any file but the one that is named."""

import graphlib
import math
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TypeProto

from acl_py.onnx.types import DTYPES, Names, tensor_type
from acl_py.onnx.values import Opaque, Value

_LARGEST_FILE = 2**31  # protobuf's limit
_LONGEST_NAME = 120


class ModelError(ValueError):
    """The model is damaged, or does not fit what was asked of it."""


def text(name: str | bytes) -> str:
    """Protobuf gives bytes for a string that is not UTF-8."""
    return name if isinstance(name, str) else name.decode(errors="backslashreplace")


def quoted(name: str) -> str:
    """A name from the model, made safe for a terminal."""
    return repr(name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}...")


def spelled(op: str) -> str:
    """An operator's name, with quotes only if it is an odd one."""
    return op if re.fullmatch(r"[\w.]{1,60}", op, re.ASCII) else quoted(op)


def label(index: int, op: str, name: str) -> str:
    return (
        f"node {index} ({spelled(op)} {quoted(name)})" if name else f"node {index} ({spelled(op)})"
    )


@attrs.frozen(eq=False)
class Node:
    """A node, by its place in the file. `op` has the domain before it, unless that is ONNX's."""

    index: int
    name: str
    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    proto: NodeProto

    @classmethod
    def of(cls, index: int, proto: NodeProto) -> "Node":
        op = ".".join(filter(None, (domain_of(proto), text(proto.op_type))))
        inputs, outputs = tuple(map(text, proto.input)), tuple(map(text, proto.output))
        return cls(index, text(proto.name), op, inputs, outputs, proto)

    def __str__(self) -> str:
        return label(self.index, self.op, self.name)


@attrs.frozen
class Graph:
    """A model's main graph, in which every name is defined once and before it is used.

    Attributes:
        inputs: The inputs that have no initializer.
        declared: The types that the file states for other values.
        uses: How many times each value is read, or given as an output.
    """

    nodes: tuple[Node, ...]
    inputs: Mapping[str, TypeProto]
    outputs: tuple[str, ...]
    weights: Mapping[str, Value | Opaque]
    declared: Mapping[str, TypeProto]
    opsets: Mapping[str, int]
    uses: Mapping[str, int]

    @classmethod
    def of(cls, model: ModelProto) -> "Graph":
        if not isinstance(model, ModelProto):
            raise TypeError(f"expected an onnx.ModelProto, got {type(model).__name__}")
        graph = model.graph
        if not graph.output:
            raise ModelError("it has no graph, or one with no outputs")
        if not model.opset_import:
            raise ModelError("it names no operator set, as when a file is cut short")
        sparse = [
            NodeProto(
                op_type="Constant",
                output=[text(each.values.name)],
                attribute=[onnx.helper.make_attribute("sparse_value", each)],
            )
            for each in graph.sparse_initializer
        ]
        nodes = [Node.of(*each) for each in enumerate([*graph.node, *sparse])]
        stored = [text(each.name) for each in graph.initializer]
        defaults = {*stored, *(each.output[0] for each in sparse)}
        fed = [text(each.name) for each in graph.input if text(each.name) not in defaults]
        made = [name for node in nodes for name in node.outputs if name]
        defined = Counter([*fed, *stored, *made])
        outputs = tuple(text(each.name) for each in graph.output)
        for name, count in defined.items():
            if count > 1:
                raise ModelError(f"the value {quoted(name)} is defined {count} times")
        readers = [*((node, node.inputs) for node in nodes), ("the list of outputs", outputs)]
        for reader, names in readers:
            for name in names:
                if name not in defined and (name or names is outputs):
                    raise ModelError(f"{reader} needs {quoted(name)}, which nothing defines")
        types = {text(v.name): v.type for v in (*graph.value_info, *graph.output, *graph.input)}
        return cls(
            _in_order(nodes),
            {name: types[name] for name in fed},
            outputs,
            dict(zip(stored, map(read_tensor, graph.initializer), strict=True)),
            types,
            {domain_of(each): each.version for each in model.opset_import},
            Counter(name for _, names in readers for name in names),
        )


def domain_of(proto: Any) -> str:
    return "" if proto.domain == "ai.onnx" else text(proto.domain)


def load(path: str | os.PathLike[str]) -> ModelProto:
    """The model in a file, without the weights that it keeps in other files."""
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise ModelError("it is not a regular file")
        if not 0 < found.st_size <= _LARGEST_FILE:
            raise ModelError("it is over ONNX's 2 GiB" if found.st_size else "the file is empty")
        with open(path, "rb") as file:
            return onnx.load_model_from_string(file.read())
    except OSError as error:
        raise ModelError(error.strerror) from error
    except DecodeError as error:
        raise ModelError("it is not an ONNX model, or it is damaged or cut short") from error


def read_tensor(tensor: TensorProto) -> Value | Opaque:
    """A stored tensor. One that is kept in another file has only its type."""
    name, shape = quoted(text(tensor.name)), tuple(tensor.dims)
    if min(shape, default=0) < 0:
        raise ModelError(f"the tensor {name} has a negative size")
    value = Names().value(tensor_type(tensor.data_type, shape), later=False)
    if isinstance(value, Opaque) or is_external(tensor):
        return value
    try:
        return Value.of(onnx.numpy_helper.to_array(tensor))
    except (ValueError, TypeError, OverflowError) as error:
        elements = f"{math.prod(shape):,} {DTYPES[tensor.data_type]} elements"
        raise ModelError(f"the tensor {name} does not hold the {elements} of its shape") from error


def is_external(tensor: TensorProto) -> bool:
    return bool(tensor.data_location == TensorProto.EXTERNAL)


def stored_tensors(graph: GraphProto) -> Iterator[TensorProto]:
    """The initializers, and the tensors in attributes."""
    attributes = [attribute for node in graph.node for attribute in node.attribute]
    yield from (*graph.initializer, *(attribute.t for attribute in attributes))
    for sparse in (*graph.sparse_initializer, *(each.sparse_tensor for each in attributes)):
        yield from (sparse.values, sparse.indices)


def _in_order(nodes: list[Node]) -> tuple[Node, ...]:
    """ONNX asks for sorted nodes, but other runtimes do not insist, so such files exist."""
    makers = {name: node for node in nodes for name in node.outputs if name}
    needs = {node: [makers[name] for name in node.inputs if name in makers] for node in nodes}
    if all(maker.index < node.index for node in nodes for maker in needs[node]):
        return tuple(nodes)
    try:
        return tuple(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise ModelError(f"the graph has a cycle through {error.args[1][0]}") from None
