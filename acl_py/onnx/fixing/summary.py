"""What was changed, and what is still refused and why, in words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from acl_py.onnx.fixing import narrowing
from acl_py.onnx.fixing.rewrites import REWRITES
from acl_py.onnx.fixing.scopes import Scope
from acl_py.onnx.nodes import Node, spelled
from acl_py.onnx.report import ModelReport, NodeReport, Verdict
from acl_py.onnx.values import Value


def summary(before: ModelReport, scope: Scope) -> str:
    changes = [f"{count:7,}  {what}" for what, count in scope.context.changes.items() if count]
    lines = ["Changed:", *changes] if changes else ["Nothing was changed."]
    causes = defaultdict[tuple[str, ...], list[Node]](list)
    for own, node in _refused(scope):
        causes[spelled(node.op), _cause(own.reports[node]), _obstacle(own, node)].append(node)
    lines += ["Still refused:"] * bool(causes)
    for (op, cause, obstacle), nodes in sorted(causes.items(), key=lambda each: -len(each[1])):
        lines.append(f"{len(nodes):7,}  {op}, first at {nodes[0]}")
        lines += [f"{'':9}{cause}", f"{'':9}{obstacle}"]
    if before.profile:
        counts = f"Before: {_tally(before)}\nAfter:  {_tally(scope.report)}"
        lines.append(counts)
    return "\n".join(lines)


def _refused(scope: Scope) -> Iterator[tuple[Scope, Node]]:
    for node in filter(scope.refuses, scope.graph.nodes):
        if scope.reports[node].violations or node not in scope.branches:
            yield scope, node
        for branch in scope.branches.get(node, {}).values():
            yield from _refused(branch)


def _cause(report: NodeReport) -> str:
    finding = next(each for node in _all([report]) for each in node.violations)
    return f"error[{finding.rule}]: {finding.message}"


def _obstacle(scope: Scope, node: Node) -> str:
    if reason := narrowing.obstacle(scope, node):
        return reason
    values = (scope.values[name] for name in (*node.inputs, *node.outputs) if name)
    if node.op in REWRITES and any(not isinstance(v, Value) or v.info.dynamic for v in values):
        return "a rewrite needs its sizes, which are not all fixed"
    return "no repair that keeps the bits is known"


def _all(reports: Iterable[NodeReport]) -> Iterator[NodeReport]:
    for report in reports:
        yield report
        yield from _all(report.inner)


def _tally(report: ModelReport) -> str:
    """A function or an If counts as the nodes inside it, so that inlining adds none."""
    verdicts = [node.verdict for node in _all(report.nodes) if node.violations or not node.inner]
    others = (Verdict.WARNING, Verdict.DEFERRED, Verdict.NOT_CHECKED)
    rest = "".join(f"; {each}: {verdicts.count(each):,}" for each in others if each in verdicts)
    refused = verdicts.count(Verdict.REFUSED)
    return f"{report.profile} refuses {refused:,} of {len(verdicts):,} nodes{rest}"
