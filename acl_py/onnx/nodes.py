"""A node of a model, and how the model's names are shown."""

import re
from typing import Any

import attrs
from onnx import NodeProto

_LONGEST_NAME = 120


def domain_of(proto: Any) -> str:
    return "" if proto.domain == "ai.onnx" else text(proto.domain)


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
    """A node, by its place in the file. `op` has the domain before it, unless that is ONNX's.

    Attributes:
        captures: The values around it that its branches read.
    """

    index: int
    name: str
    op: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    proto: NodeProto
    captures: tuple[str, ...] = ()

    @classmethod
    def of(cls, index: int, proto: NodeProto) -> "Node":
        op = ".".join(filter(None, (domain_of(proto), text(proto.op_type))))
        inputs, outputs = tuple(map(text, proto.input)), tuple(map(text, proto.output))
        (own := NodeProto()).CopyFrom(proto)  # a part of a message keeps all of it in memory
        return cls(index, text(proto.name), op, inputs, outputs, own)

    @property
    def reads(self) -> tuple[str, ...]:
        return self.inputs + self.captures

    def __str__(self) -> str:
        return label(self.index, self.op, self.name)
