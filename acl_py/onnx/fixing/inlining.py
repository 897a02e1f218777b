"""Putting a function's body, or the branch that an If always takes, in the node's place."""

from onnx import GraphProto, NodeProto

from acl_py.onnx import functions
from acl_py.onnx.fixing import protos
from acl_py.onnx.fixing.scopes import Patch, Scope
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import Node, text
from acl_py.onnx.schemas import schema_of
from acl_py.onnx.values import Value

_RANDOM = ("Bernoulli", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike")


def draws(node: Node, graph: Graph) -> bool:
    """Whether it makes random numbers. They follow from its output's name, which must stay."""
    inner = [*graph.branches.get(node, {}).values(), *filter(None, [graph.bodies.get(node)])]
    return node.op in _RANDOM or any(draws(n, each) for each in inner for n in each.nodes)


def inline(scope: Scope) -> Patch:
    """One level of functions."""
    patch, graph, changes = Patch(scope), scope.graph, scope.context.changes
    for node in graph.nodes:
        if node.op == "If" and len(taken := scope.possible(node)) == 1 and not draws(node, graph):
            body = next(each.g for each in node.proto.attribute if each.name in taken)
            _splice(patch, node, protos.copied(body))
            changes["If nodes replaced by the branch that they take"] += 1
        elif node in graph.bodies and not draws(node, graph) and _agree(graph.bodies[node], graph):
            function = graph.functions[functions.key_of(node.proto)]
            _splice(patch, node, functions.bound(function, node.proto))
            changes["calls of functions inlined"] += 1
        else:
            patch.nodes.append(node.proto)
    return patch


def _agree(body: Graph, graph: Graph) -> bool:
    """Whether its nodes mean the same in the model's operator sets."""
    versions = (
        {schema and schema.since_version for schema in (schema_of(n, body), schema_of(n, graph))}
        for n in body.nodes
    )
    branches = (each for own in body.branches.values() for each in own.values())
    return all(len(each) == 1 for each in versions) and all(_agree(b, graph) for b in branches)


def _splice(patch: Patch, node: Node, body: GraphProto) -> None:
    fresh = patch.scope.context.fresh
    names = {name: fresh(name) for name in protos.defined(body)}
    made = {text(name) for each in body.node for name in each.output}
    formals = [text(each.name) for each in body.output]
    outputs = [name for name in node.outputs if name or node.op == "If"]
    results = dict(zip(outputs, formals, strict=True))
    names |= {formal: actual for actual, formal in results.items() if actual and formal in made}
    names |= zip((text(each.name) for each in body.input), filter(None, node.inputs), strict=False)
    protos.rename(body, names)
    for each in protos.within(body, NodeProto):
        each.name = each.name and fresh(text(each.name))
    for each in protos.within(body, GraphProto):
        each.ClearField("value_info")
    patch.nodes += body.node
    for tensor in body.initializer:
        if isinstance(value := patch.scope.graph.read(tensor), Value):
            patch.weights[tensor.name] = value
    for sparse in body.sparse_initializer:
        patch.add("Constant", sparse_value=sparse)
        patch.nodes[-1].output[0] = sparse.values.name
    for actual, formal in results.items():
        if actual and (source := names.get(formal, formal)) != actual:
            patch.nodes.append(NodeProto(op_type="Identity", input=[source], output=[actual]))
