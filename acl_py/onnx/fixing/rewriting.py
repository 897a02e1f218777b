"""Applying a rewrite where the profile takes it, and does not take the node."""

from acl_py.onnx.fixing.rewrites import REWRITES, Site
from acl_py.onnx.fixing.scopes import Patch, Scope
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import Verdict
from acl_py.onnx.values import Value


def rewrite(scope: Scope) -> Patch:
    whole = Patch(scope)
    for node in scope.graph.nodes:
        if patch := rewritten(scope, node):
            scope.context.changes[f"{node.op} nodes rewritten {REWRITES[node.op][0]}"] += 1
        whole.extend(patch or Patch(scope, nodes=[node.proto]))
    return whole


def rewritten(scope: Scope, node: Node) -> Patch | None:
    verdict = scope.reports[node].verdict
    if verdict not in (Verdict.REFUSED, Verdict.WARNING) or node.op not in REWRITES:
        return None
    values = (scope.values[name] for name in (*node.inputs, *node.outputs) if name)
    is_fixed = all(isinstance(v, Value) and not v.info.dynamic and v.info.size for v in values)
    if not is_fixed or any(node.outputs[1:]):
        return None
    REWRITES[node.op][1](Site(node, patch := Patch(scope, node.outputs[0])))
    if not patch.nodes:
        return None
    patch.nodes[-1].output[0] = node.outputs[0]
    after = patch.traced().report.verdict
    return patch if after in (Verdict.ACCEPTED, Verdict.WARNING) and after is not verdict else None
