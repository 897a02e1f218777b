"""Which nodes are worked out before any run, and so need nothing of a library or a device."""

from collections.abc import Container, Sequence

from acl_py.onnx import functions
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import Node, domain_of
from acl_py.onnx.values import Opaque, Value

_Values = Sequence[Value | Opaque | None]
DRAWS = ("Random", "Bernoulli", "Multinomial")  # how the names of such operators begin


def is_fixed(node: Node, graph: Graph, inputs: _Values, constants: Container[Value]) -> bool:
    """Whether it follows from constants, be they too large for the host or in another file."""
    if not all(each is None or (isinstance(each, Value) and each in constants) for each in inputs):
        return False
    has_graphs = any(each.HasField("g") for each in node.proto.attribute)
    is_foreign = domain_of(node.proto) or functions.key_of(node.proto) in graph.functions
    return not (has_graphs or is_foreign or node.op.startswith(DRAWS))


def is_on_host(node: Node, inputs: _Values, outputs: _Values | None) -> bool:
    """Whether the host has the results. That it has an empty one, of anything, does not count."""
    named = [each for name, each in zip(node.outputs, outputs or (), strict=False) if name]
    known = [each for each in named if isinstance(each, Value) and each.on_host]
    if not named or len(known) < len(named):
        return False
    is_of_known = all(each.on_host for each in inputs if isinstance(each, Value))
    return is_of_known or node.op == "Shape" or all(each.info.size for each in known)
