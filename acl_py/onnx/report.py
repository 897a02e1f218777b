"""The verdict on each node of a model, in words and as JSON."""

import enum
import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from acl_py.onnx.graph import label, spelled
from acl_py.validate import Finding, Status
from acl_py.validate.status import jsonable

_NAMED = 3  # of the nodes that share one finding


class Verdict(enum.StrEnum):
    ACCEPTED = "accepted"
    WARNING = "warning"  # accepted, and the profile's library may get it wrong
    DEFERRED = "deferred"  # nothing is broken so far, and some rule waits for a size or a value
    REFUSED = "refused"
    NOT_CHECKED = "not checked"


@attrs.frozen
class NodeReport:
    """One node's verdict.

    Attributes:
        index: Its place in the file.
        becomes: The kernels that it runs, or else "view" or "constant" if it costs nothing.
        note: Why it was not checked, or which node does its work.
    """

    index: int
    name: str
    op: str
    verdict: Verdict
    becomes: tuple[str, ...] = ()
    note: str = ""
    violations: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    deferred: tuple[Finding, ...] = ()
    _statuses: tuple[Status, ...] = attrs.field(default=(), repr=False)

    @property
    def suggestions(self) -> tuple[tuple[str, ...], ...]:
        """For a kernel that refused, sets of changes that it would accept, best first."""
        return tuple(changes for status in self._statuses for changes in _repairs(status))

    def to_dict(self) -> dict[str, Any]:
        fields = attrs.asdict(self, recurse=False, filter=lambda field, _: field.name[0] != "_")
        for name in ("violations", "warnings", "deferred"):
            fields[name] = [attrs.asdict(finding, recurse=False) for finding in fields[name]]
        document: dict[str, Any] = jsonable(fields | {"suggestions": self.suggestions})
        return document

    def _explanation(self) -> tuple[str, ...]:
        lines = [self.note] if self.note else []
        for kind, findings in (("error", self.violations), ("warning", self.warnings)):
            for finding in findings:
                lines.append(f"{kind}[{finding.rule}]: {finding.message}")
                lines += [f"  needs: {finding.needs}", f"  got:   {finding.got:.400}"]
            if kind == "error":
                lines += [f"  try:   {', '.join(changes)}" for changes in self.suggestions[:1]]
        if self.verdict is Verdict.DEFERRED and self.deferred:
            lines.append(f"waits for {', '.join(dict.fromkeys(f.rule for f in self.deferred))}")
        return tuple(lines)


@functools.lru_cache(maxsize=256)  # a network repeats its layers
def _repairs(status: Status) -> tuple[tuple[str, ...], ...]:
    return tuple(config.changes for config in status.suggest())


@attrs.frozen(repr=False)
class Report:
    """Every node's verdict. It is truthy only if every node was checked, and none refused."""

    nodes: tuple[NodeReport, ...]
    profile: str | None = None

    @property
    def verdict(self) -> Verdict:
        """The gravest of the nodes' verdicts."""
        found = {node.verdict for node in self.nodes}
        grave = (Verdict.REFUSED, Verdict.NOT_CHECKED, Verdict.WARNING, Verdict.DEFERRED)
        return next((verdict for verdict in grave if verdict in found), Verdict.ACCEPTED)

    def __bool__(self) -> bool:
        return self.verdict not in (Verdict.REFUSED, Verdict.NOT_CHECKED)

    def to_dict(self) -> dict[str, Any]:
        return {
            "profile": self.profile,
            "verdict": self.verdict.value,
            "counts": _counts(self.nodes),
            "operators": {op: _counts(nodes) for op, nodes in self._by_operator().items()},
            "nodes": [node.to_dict() for node in self.nodes],
        }

    def _by_operator(self) -> dict[str, list[NodeReport]]:
        groups = defaultdict(list)
        for node in sorted(self.nodes, key=lambda node: node.op):
            groups[node.op].append(node)
        return groups

    def _table(self) -> Iterator[str]:
        rows = [["operator", *Verdict, "becomes"]]
        for op, nodes in self._by_operator().items():
            becomes = sorted({each for node in nodes for each in node.becomes})
            counts = (str(count or "-") for count in _counts(nodes).values())
            rows.append([spelled(op), *counts, ", ".join(becomes)])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for op, *numbers, kernels in rows:
            cells = map(str.rjust, numbers, widths[1:])
            yield "  ".join([op.ljust(widths[0]), *cells, kernels]).rstrip()

    def __str__(self) -> str:
        counts = [f"{count} {verdict}" for verdict, count in _counts(self.nodes).items() if count]
        subject = f"{len(self.nodes)} nodes" + (f" for {self.profile}" if self.profile else "")
        summary = f"{subject}: {', '.join(counts) or 'nothing to check'}"
        if any(node.verdict is Verdict.NOT_CHECKED for node in self.nodes):
            summary += ". A node that was not checked has not passed"
        parts = (explain(self.nodes), "\n".join(self._table()), f"{summary}.")
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"<Report of {len(self.nodes)} nodes: {self.verdict}>"


def _counts(nodes: Iterable[NodeReport]) -> dict[str, int]:
    counts = Counter(node.verdict for node in nodes)
    return {verdict.value: counts[verdict] for verdict in Verdict}


def explain(nodes: Iterable[NodeReport]) -> str:
    """What is the matter with the nodes that were not simply accepted. Alike ones go together."""
    groups = defaultdict(list)
    for node in nodes:
        if node.verdict is not Verdict.ACCEPTED:
            groups[node.verdict, node._explanation()].append(node)
    order = (Verdict.NOT_CHECKED, Verdict.DEFERRED, Verdict.WARNING, Verdict.REFUSED)
    lines = []
    for (verdict, explanation), alike in sorted(groups.items(), key=lambda g: order.index(g[0][0])):
        labels = [label(node.index, node.op, node.name) for node in alike[:_NAMED]]
        more = f" and {len(alike) - len(labels)} more" if len(alike) > len(labels) else ""
        lines += [f"{verdict}: {', '.join(labels)}{more}", *(f"  {line}" for line in explanation)]
    return "\n".join(lines)


class RefusedModelError(ValueError):
    """Some nodes cannot run. `report` has them all, and the others too."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        failed = (Verdict.REFUSED, Verdict.NOT_CHECKED)
        nodes = [node for node in self.report.nodes if node.verdict in failed]
        return f"{len(nodes)} of {len(self.report.nodes)} nodes cannot run\n{explain(nodes)}"
