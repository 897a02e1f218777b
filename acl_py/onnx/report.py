"""The verdict on each node of a model, in words and as JSON."""

import enum
import functools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

import attrs

from acl_py.onnx.nodes import label, spelled
from acl_py.validate import Config, Finding, Status
from acl_py.validate.status import jsonable

_NAMED = 3  # of the nodes that share one finding
LACKING = "acl_py lacks this operator"
# Kernels' operands that stand for none of a node's inputs.
_OTHER_TERMS = {"dst": "output"} | dict.fromkeys(("src", "lhs", "rhs"), "intermediate")
# A suggestion that a model can follow: an input's shape or dtype, or a number for an attribute.
_CHANGE = re.compile(r"(\w+)(\.(?:shape|dtype): .*|: -?\d+ -> -?\d+)")


class Verdict(enum.StrEnum):
    ACCEPTED = "accepted"
    WARNING = "warning"  # accepted, and the profile's library may get it wrong
    DEFERRED = "deferred"  # nothing is broken so far, and some rule waits for a size or a value
    REFUSED = "refused"
    NOT_CHECKED = "not checked"


def gravest(found: Collection[Verdict]) -> Verdict:
    grave = (Verdict.REFUSED, Verdict.NOT_CHECKED, Verdict.WARNING, Verdict.DEFERRED)
    return next((verdict for verdict in grave if verdict in found), Verdict.ACCEPTED)


@attrs.frozen
class NodeReport:
    """One node's verdict.

    Attributes:
        index: Its place in the file.
        becomes: The kernels that it runs, or else "view" or "constant" if it costs nothing.
        note: Why it was not checked, or which node does its work.
        inner: The nodes of its function's body, or of its branches. Its verdict covers theirs.
        function: Under the profile acl, the function that it was judged as, if ACL has one.
        folded: Whether no input's values bear on it, so that it is worked out before any run.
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
    _terms: Mapping[str, str] | None = attrs.field(default=None, repr=False, hash=False)
    inner: tuple["NodeReport", ...] = ()
    _configs: tuple[Config, ...] = attrs.field(default=(), repr=False, eq=False)
    function: str | None = None
    folded: bool = False

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, state: Mapping[str, Any]) -> None:
        fields = attrs.fields(NodeReport)  # older pickles lack some
        lacking = {each.name: each.default for each in fields if each.default is not attrs.NOTHING}
        for name, value in {**lacking, **state}.items():
            object.__setattr__(self, name, value)

    @property
    def suggestions(self) -> tuple[tuple[str, ...], ...]:
        """Sets of changes to the node's inputs and attributes that would mend it, best first."""
        repairs = (changes for status in self._statuses for changes in _repairs(status))
        return tuple(filter(None, map(self._for_the_model, repairs)))

    def _for_the_model(self, changes: tuple[str, ...]) -> tuple[str, ...]:
        """A kernel's changes in the node's terms, or none if the model cannot make them all."""
        if (terms := self._terms) is None:
            return changes
        parts = [_CHANGE.fullmatch(change) for change in changes]
        followed = [terms[each[1]] + each[2] for each in parts if each and each[1] in terms]
        return tuple(followed) if len(followed) == len(parts) else ()

    def _reworded(self, finding: Finding, line: str) -> str:
        if finding.rule.startswith("onnx."):
            return line
        terms = {**_OTHER_TERMS, **(self._terms or {})}
        return re.sub(r"\b(src|dst|lhs|rhs|x|y)\b", lambda word: terms.get(word[0], word[0]), line)

    def to_dict(self) -> dict[str, Any]:
        fields = attrs.asdict(self, recurse=False, filter=lambda field, _: field.name[0] != "_")
        for name in ("violations", "warnings", "deferred"):
            fields[name] = [attrs.asdict(finding, recurse=False) for finding in fields[name]]
        inner = [node.to_dict() for node in fields.pop("inner")]
        document: dict[str, Any] = jsonable(fields | {"suggestions": self.suggestions})
        return document | {"inner": inner} if inner else document

    def _explanation(self) -> tuple[str, ...]:
        lines = [self.note] if self.note else []
        for kind, findings in (("error", self.violations), ("warning", self.warnings)):
            for finding in findings:
                said = (finding.message, finding.needs, f"{finding.got:.400}")
                message, needs, got = (self._reworded(finding, each) for each in said)
                lines += [f"{kind}[{finding.rule}]: {message}", f"  needs: {needs}"]
                lines.append(f"  got:   {got}")
            if kind == "error":
                lines += [f"  try:   {', '.join(changes)}" for changes in self.suggestions[:1]]
        if self.verdict is Verdict.DEFERRED and self.deferred:
            lines.append(f"waits for {', '.join(dict.fromkeys(f.rule for f in self.deferred))}")
        return (*lines, *explain(self.inner).splitlines())


@functools.lru_cache(maxsize=256)  # a network repeats its layers
def _repairs(status: Status) -> tuple[tuple[str, ...], ...]:
    return tuple(config.changes for config in status.suggest())


@attrs.frozen(repr=False)
class ModelReport:
    """Every node's verdict. It is truthy only if every node was checked, and none refused."""

    nodes: tuple[NodeReport, ...]
    profile: str | None = None

    @property
    def verdict(self) -> Verdict:
        """The gravest of the nodes' verdicts."""
        return gravest({node.verdict for node in self.nodes})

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

    def _summary(self) -> str:
        counts = [f"{count} {verdict}" for verdict, count in _counts(self.nodes).items() if count]
        subject = f"{len(self.nodes)} nodes" + (f" for {self.profile}" if self.profile else "")
        summary = f"{subject}: {', '.join(counts) or 'nothing to check'}"
        if any(node.verdict is Verdict.NOT_CHECKED for node in self.nodes):
            summary += ". A node that was not checked has not passed"
        return f"{summary}."

    def __str__(self) -> str:
        parts = (explain(self.nodes), "\n".join(self._table()), self._summary())
        return "\n\n".join(filter(None, parts))

    def __repr__(self) -> str:
        return f"<ModelReport of {len(self.nodes)} nodes: {self.verdict}>"


Report = ModelReport  # also public, and the name that older pickles hold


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
        tallied = len(alike) > _NAMED and verdict is Verdict.NOT_CHECKED
        which = _tally(alike) if tallied else listed(alike)
        lines += [f"{verdict}: {which}", *(f"  {line}" for line in explanation)]
    return "\n".join(lines)


def listed(nodes: Sequence[NodeReport]) -> str:
    """The first few by name, and how many more."""
    labels = ", ".join(label(node.index, node.op, node.name) for node in nodes[:_NAMED])
    return labels + f" and {len(nodes) - _NAMED} more" * (len(nodes) > _NAMED)


def _with_inner(nodes: Iterable[NodeReport]) -> Iterator[NodeReport]:
    for node in nodes:
        yield node
        yield from _with_inner(node.inner)


def _tally(nodes: Iterable[NodeReport]) -> str:
    """The operators and their counts, the commonest first."""
    counts = Counter(node.op for node in nodes).most_common()
    return ", ".join(f"{spelled(op)} ({count})" for op, count in counts)


class RefusedModelError(ValueError):
    """Some nodes cannot run. `report` has them all, and the others too."""

    def __init__(self, report: ModelReport) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        failed = (Verdict.REFUSED, Verdict.NOT_CHECKED)
        nodes = [node for node in self.report.nodes if node.verdict in failed]
        lacking = _tally(node for node in _with_inner(nodes) if node.note.startswith(LACKING))
        parts = (
            lacking and f"acl_py lacks these operators: {lacking}",
            f"{len(nodes)} of {len(self.report.nodes)} nodes cannot run",
            explain(node for node in nodes if not node.note.startswith(LACKING)),
        )
        return "\n".join(filter(None, parts))


def require(report: ModelReport) -> ModelReport:
    if not report:
        raise RefusedModelError(report)
    return report
