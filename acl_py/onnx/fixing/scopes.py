"""What a repair sees, a traced graph, and what it gives back: the nodes to put in its place."""

from __future__ import annotations

import functools
from collections import ChainMap, Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import FunctionProto, GraphProto, NodeProto

from acl_py.onnx.fixing import protos, ranges
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import Verdict
from acl_py.onnx.tracing import Trace
from acl_py.onnx.types import Names
from acl_py.onnx.values import Opaque, Value
from acl_py.runtime.device import Device


@attrs.define
class Context:
    """What the repairs of one model share.

    Attributes:
        stated: The user's word on the main graph's values.
        budget: The elements that may yet be folded. A small file can describe vast constants.
        changes: How often each kind of change was made.
    """

    profile: str | None
    device: Device
    stated: Mapping[str, ranges.Range]
    names: set[str]
    budget: int
    changes: Counter[str] = attrs.Factory(Counter)
    _tried: Counter[str] = attrs.Factory(Counter)

    def fresh(self, stem: str) -> str:
        """A name that no value or node has."""
        name = stem
        while name in self.names:
            self._tried[stem] += 1
            name = f"{stem}_{self._tried[stem]}"
        self.names.add(name)
        return name


class Scope:
    """A graph or a branch, with its values and the profile's verdicts."""

    def __init__(
        self,
        context: Context,
        graph: Graph,
        given: Mapping[str, Value | Opaque],
        outer: Scope | None = None,
    ) -> None:
        self.context, self.graph, self._outer = context, graph, outer
        trace = Trace(graph, {**graph.weights, **given}, Setting(context.profile), Names())
        self.report = trace.through(graph.nodes)
        self.values = trace.values
        by_index = {report.index: report for report in self.report.nodes}
        self.reports = {node: by_index[node.index] for node in graph.nodes}

    def refuses(self, node: Node) -> bool:
        return self.reports[node].verdict is Verdict.REFUSED

    def constant(self, name: str) -> NDArray[Any] | None:
        value = self.values.get(name)
        return value.array() if isinstance(value, Value) and value.constant else None

    def possible(self, node: Node) -> Mapping[str, Graph]:
        """The branches that an If may take, by the attribute's name."""
        branches = self.graph.branches[node]
        if (condition := self.constant(node.inputs[0])) is None:
            return branches
        name = "then_branch" if condition.all() else "else_branch"
        return {name: branches[name]}

    @functools.cached_property
    def branches(self) -> dict[Node, dict[str, Scope]]:
        return {
            node: {
                name: Scope(self.context, graph, {n: self.values[n] for n in graph.captures}, self)
                for name, graph in self.possible(node).items()
            }
            for node in self.graph.branches
        }

    @functools.cached_property
    def ranges(self) -> dict[str, ranges.Range]:
        """Those of its integers and bools."""
        known = self.context.stated if self._outer is None else self._outer.ranges
        given = {n: known[n] for n in self.graph.captures if n in known} if self._outer else known
        return ranges.of(self.graph, self.values, given)


@attrs.define
class Patch:
    """Nodes in order, and the new weights that they read. New names begin with `stem`."""

    scope: Scope
    stem: str = ""
    nodes: list[NodeProto] = attrs.Factory(list)
    weights: dict[str, Value] = attrs.Factory(dict)

    def add(self, op: str, *inputs: str, **attributes: Any) -> str:
        """A node, which has the name of its one output."""
        name = self.scope.context.fresh(f"{self.stem}/{op}")
        self.nodes.append(onnx.helper.make_node(op, inputs, [name], name, **attributes))
        return name

    def store(self, array: NDArray[Any]) -> str:
        self.weights[name := self.scope.context.fresh(f"{self.stem}/constant")] = Value.of(array)
        return name

    def sizes(self, sizes: Iterable[int]) -> str:
        return self.store(np.array([*sizes], np.int64))

    def extend(self, other: Patch) -> None:
        self.nodes += other.nodes
        self.weights |= other.weights

    def traced(self) -> Scope:
        """As a graph of its own, to see what the profile makes of it."""
        made = {name for node in self.nodes for name in node.output}
        needed: Sequence[str] = [n for node in self.nodes for n in protos.reads(node)]
        known = ChainMap[str, Any](self.weights, self.scope.values)
        given = {name: known[name] for name in needed if name not in made}
        inputs = map(onnx.helper.make_empty_tensor_value_info, given)
        graph = self.scope.graph.body(GraphProto(node=self.nodes, input=inputs), FunctionProto())
        return Scope(self.scope.context, graph, given)
