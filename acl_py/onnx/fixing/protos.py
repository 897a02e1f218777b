"""Finding and renaming what a model's messages hold, at any depth."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from onnx import GraphProto, NodeProto, TensorProto

from acl_py.onnx.nodes import text

_Kind = TypeVar("_Kind")


def within(message: Any, kind: type[_Kind]) -> Iterator[_Kind]:
    """The messages of this kind, beginning with `message` itself."""
    if isinstance(message, kind):
        yield message
    if not isinstance(message, TensorProto):  # listing its fields would copy its data
        for field, value in message.ListFields():
            if field.message_type:
                for each in [value] if hasattr(value, "ListFields") else value:
                    yield from within(each, kind)


def reads(message: NodeProto | GraphProto) -> Iterator[str]:
    """The names that it reads. Those of a branch include its own values."""
    if isinstance(message, NodeProto):
        names, inner = message.input, [each.g for each in message.attribute if each.HasField("g")]
    else:
        names, inner = [each.name for each in message.output], message.node
    yield from map(text, filter(None, names))
    for each in inner:
        yield from reads(each)


def defined(message: Any) -> Iterator[str]:
    """The names of the nodes' outputs and of the stored tensors."""
    for node in within(message, NodeProto):
        yield from map(text, filter(None, node.output))
    yield from (text(each.name) for each in within(message, TensorProto) if each.name)


def rename(message: NodeProto | GraphProto, names: Mapping[str, str]) -> None:
    if isinstance(message, NodeProto):
        for listed in (message.input, message.output):
            listed[:] = [names.get(name, name) for name in map(text, listed)]
        inner: Any = [each.g for each in message.attribute if each.HasField("g")]
    else:
        sparse = (each.values for each in message.sparse_initializer)
        named: Any = (*message.output, *message.initializer, *sparse)
        for each in named:
            each.name = names.get(text(each.name), text(each.name))
        inner = message.node
    for each in inner:
        rename(each, names)


def copied(message: Any) -> Any:
    (copy := type(message)()).CopyFrom(message)
    return copy
