"""A finished trace, with the kernel calls of each node."""

from collections.abc import Iterable, Iterator, Mapping

import attrs

from acl_py.graph.steps import Step
from acl_py.onnx.checking import begin
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import ModelReport, NodeReport
from acl_py.onnx.values import Opaque, Value


@attrs.frozen
class Traced:
    """`steps` has every node, in an order that can run, and with it those of the nodes inside."""

    graph: Graph
    report: ModelReport
    values: Mapping[str, Value | Opaque]
    steps: Mapping[Node, list[Step]]
    verdicts: Mapping[Node, NodeReport]

    @classmethod
    def of(cls, graph: Graph, setting: Setting, shapes: Mapping[str, Iterable[int]]) -> "Traced":
        trace, steps = begin(graph, setting, shapes), {}

        def nodes() -> Iterator[Node]:
            for node in graph.nodes:
                before = len(setting.steps)
                yield node
                steps[node] = setting.steps[before:]

        report = trace.through(nodes())
        at = {each.index: each for each in report.nodes}
        return cls(graph, report, trace.values, steps, {node: at[node.index] for node in steps})

    def sized(self, name: str) -> Value | None:
        """The value, if all its sizes are known."""
        value = self.values.get(name)
        return value if isinstance(value, Value) and not value.info.dynamic else None

    def nbytes(self, name: str) -> int:
        """Of the value's elements side by side, or 0 if that is not known."""
        return value.info.size * value.dtype.itemsize if (value := self.sized(name)) else 0
