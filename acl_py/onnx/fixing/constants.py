"""Folding constants into weights, and dropping the nodes that do nothing or that nothing needs."""

from collections.abc import Sequence

import attrs
import numpy as np
from onnx import NodeProto

from acl_py.onnx.constants import is_worth_keeping
from acl_py.onnx.executor import Executor
from acl_py.onnx.fixing import protos
from acl_py.onnx.fixing.inlining import draws
from acl_py.onnx.fixing.scopes import Patch, Scope
from acl_py.onnx.nodes import Node
from acl_py.onnx.values import Value


def bypass(scope: Scope) -> Patch:
    """Without the nodes that only pass on their input, such as a Cast to the same dtype."""
    patch, sources = Patch(scope), dict[str, str]()
    named = {*scope.graph.outputs, *scope.context.stated}
    for node in scope.graph.nodes:
        protos.rename(proto := node.proto, sources)
        if not _passes_on(scope, node) or (node.op == "Identity" and node.outputs[0] in named):
            patch.nodes.append(proto)
            continue
        scope.context.changes["nodes removed that only passed on their input"] += 1
        if node.outputs[0] in named:
            same = {"name": node.name, "input": proto.input[:1], "output": proto.output[:1]}
            patch.nodes.append(NodeProto(op_type="Identity", **same))
        else:
            sources[node.outputs[0]] = proto.input[0]
    return patch


def _passes_on(scope: Scope, node: Node) -> bool:
    if not node.inputs or node.captures or any(map(scope.graph.uses.get, node.outputs[1:])):
        return False
    source, result = scope.values.get(node.inputs[0]), scope.values.get(node.outputs[0])
    return (
        isinstance(source, Value)
        and isinstance(result, Value)
        and (source.storage, source.info) == (result.storage, result.info)
        and all(scope.constant(name) is not None for name in node.inputs[1:] if name)
    )


def fold(scope: Scope) -> Patch:
    graph, context, changes = scope.graph, scope.context, scope.context.changes
    constant = _constant_nodes(scope)
    patch, needed, folded = Patch(scope), set(graph.outputs), list[str]()
    for node in reversed(graph.nodes):
        wanted = [name for name in node.outputs if name in needed]
        if node in constant:
            size = 0 if node.op == "Constant" else sum(_size(scope, name) for name in wanted)
            if not wanted or (size <= context.budget and _is_modest(scope, node)):
                context.budget -= size
                folded += wanted
                changes["nodes folded into constants"] += 1
                continue
        if wanted:
            patch.nodes.append(node.proto)
            needed.update(protos.reads(node.proto))
        else:
            changes["nodes dropped that no output needs"] += 1
    patch.nodes.reverse()
    large = [name for name in folded if scope.constant(name) is None]
    arrays = {name: scope.constant(name) for name in folded} | _computed(scope, large)
    patch.weights = {name: Value.of(np.asarray(each)) for name, each in arrays.items()}
    return patch


def _constant_nodes(scope: Scope) -> set[Node]:
    """Those that no input bears on. Quantised weights stay so, and random numbers stay random."""
    graph, nodes, held = scope.graph, set[Node](), set[str]()
    known = {name for name in (*graph.weights, *graph.captures) if scope.constant(name) is not None}
    for node in graph.nodes:
        outputs = [name for name in node.outputs if name]
        takes_held = node.op not in ("Shape", "Size") and not held.isdisjoint(node.reads)
        if takes_held or node.op == "DequantizeLinear" or draws(node, graph):
            held.update(outputs)
        elif all(scope.constant(name) is not None for name in outputs) or (
            known.issuperset(filter(None, node.reads)) and _is_modest(scope, node)
        ):
            nodes.add(node)
            known.update(outputs)
    return nodes


def _is_modest(scope: Scope, node: Node) -> bool:
    results = {name: scope.values[name] for name in node.outputs if name}
    if node.op == "Constant" and node.proto.attribute[0].name != "sparse_value":
        return True
    return is_worth_keeping(results, [scope.values[name] for name in node.reads if name])


def _size(scope: Scope, name: str) -> int:
    return value.info.size if isinstance(value := scope.values[name], Value) else 0


def _computed(scope: Scope, names: Sequence[str]) -> dict[str, object]:
    """The constants that are too large for the host, from the device."""
    if not names:
        return {}
    nodes, needed = list[Node](), set(names)
    for node in reversed(scope.graph.nodes):
        if any(name in needed and scope.constant(name) is None for name in node.outputs):
            nodes.append(node)
            needed.update(filter(None, node.reads))
    weights = {name: scope.values[name] for name in needed if scope.constant(name) is not None}
    part = attrs.evolve(scope.graph, nodes=(*nodes[::-1],), outputs=(*names,), weights=weights)
    part = attrs.evolve(part, inputs={}, captures=())
    return dict(zip(names, Executor(part, lambda: scope.context.device).run({}), strict=True))
