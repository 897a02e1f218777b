"""How much of a model one target takes, where it is cut, and what would win the rest."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from acl_py.onnx.nodes import Node
from acl_py.onnx.porting.measures import Measures
from acl_py.onnx.porting.traced import Traced
from acl_py.onnx.report import ModelReport, NodeReport, Verdict
from acl_py.validate import Finding

_LEFT = (Verdict.REFUSED, Verdict.NOT_CHECKED)


class Share(NamedTuple):
    nodes: int
    multiply_adds: int

    @classmethod
    def of(cls, nodes: list[Node], measures: Measures) -> "Share":
        return cls(len(nodes), sum(measures.multiply_adds.get(node, 0) for node in nodes))


@attrs.frozen
class Partition:
    """Nodes that can run in one go. `bytes_in` come to them from the other side."""

    on_target: bool
    nodes: tuple[int, ...]
    multiply_adds: int
    bytes_in: int


@attrs.frozen
class Cause:
    """One rule that nodes of one operator break.

    Attributes:
        example: The first of them, with this violation alone.
        wins: The nodes that nothing else refuses.
        blocks: All of them.
    """

    example: NodeReport
    nodes: tuple[NodeReport, ...]
    wins: Share
    blocks: Share

    def to_dict(self) -> dict[str, Any]:
        example = self.example.to_dict()
        return {
            "op": self.example.op,
            **example["violations"][0],
            "suggestions": example["suggestions"],
            "nodes": [node.index for node in self.nodes],
            "wins": self.wins._asdict(),
            "blocks": self.blocks._asdict(),
        }


@attrs.frozen
class Destination:
    """A library's profile, a device, or acl_py alone. `memory` is a device's, in bytes."""

    name: str
    report: ModelReport
    taken: Share
    partitions: tuple[Partition, ...]
    causes: tuple[Cause, ...]
    memory: int | None = None

    @classmethod
    def of(
        cls, name: str, judged: Traced, base: Traced, measures: Measures, memory: int | None
    ) -> "Destination":
        takes = {n: judged.verdicts[n].verdict not in _LEFT for n in measures.multiply_adds}
        taken = Share.of([node for node in takes if takes[node]], measures)
        parts, causes = _partitions(takes, base, measures), _causes(judged, base, measures)
        return cls(name, judged.report, taken, parts, causes, memory)

    @property
    def crossing_bytes(self) -> int:
        return sum(each.bytes_in for each in self.partitions)

    def fits(self, measures: Measures) -> bool:
        return self.memory is None or measures.weight_bytes + measures.peak_bytes <= self.memory

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "verdict": self.report.verdict.value,
            "taken": self.taken._asdict(),
            "partitions": [attrs.asdict(each) for each in self.partitions],
            "crossing_bytes": self.crossing_bytes,
            "memory_bytes": self.memory,
            "causes": [cause.to_dict() for cause in self.causes],
        }


def _partitions(
    takes: Mapping[Node, bool], traced: Traced, measures: Measures
) -> tuple[Partition, ...]:
    """The fewest that run one after another, with the target and the host taking turns."""
    makers = {name: node for node in takes for name in node.outputs if name}

    def turns(target_first: bool) -> dict[int, list[Node]]:
        turn: dict[Node, int] = {}
        found = defaultdict(list)
        for node, taken in takes.items():
            ready = max((turn[makers[name]] for name in node.reads if name in makers), default=0)
            turn[node] = ready + (ready + (taken != target_first)) % 2
            found[turn[node]].append(node)
        return found

    parts, moved = [], set[str]()
    for _, nodes in sorted(min(turns(True), turns(False), key=len).items()):
        side = takes[nodes[0]]
        read = {name for node in nodes for name in node.reads if name in makers}
        crossing = {name for name in read - moved if takes[makers[name]] != side}
        moved |= crossing
        indices, work = tuple(n.index for n in nodes), Share.of(nodes, measures).multiply_adds
        parts.append(Partition(side, indices, work, sum(map(traced.nbytes, crossing))))
    return tuple(parts)


def _violations(report: NodeReport) -> Iterator[tuple[NodeReport, Finding]]:
    for finding in report.violations:
        yield report, finding
    for inner in report.inner:
        yield from _violations(inner)


def _causes(judged: Traced, base: Traced, measures: Measures) -> tuple[Cause, ...]:
    """Most multiply-adds won first, then most blocked, then most bytes written."""
    examples, blocked = {}, defaultdict(list)
    won = defaultdict[tuple[str, str], list[Node]](list)
    for node, report in judged.verdicts.items():
        found = {(at.op, finding.rule): (at, finding) for at, finding in _violations(report)}
        for key, (at, finding) in found.items():
            if key not in examples:
                alone = {"violations": (finding,), "warnings": (), "inner": (), "note": ""}
                examples[key] = attrs.evolve(at, **alone)  # type: ignore[arg-type]
            blocked[key].append(node)
            won[key] += [node] * (len(found) == 1)
    ranked = []
    for key, nodes in blocked.items():
        wins, blocks = Share.of(won[key], measures), Share.of(nodes, measures)
        written = sum(base.nbytes(name) for node in nodes for name in node.outputs)
        cause = Cause(examples[key], tuple(judged.verdicts[node] for node in nodes), wins, blocks)
        ranked.append(((wins.multiply_adds, blocks.multiply_adds, written), cause))
    return tuple(cause for _, cause in sorted(ranked, key=lambda pair: pair[0], reverse=True))
