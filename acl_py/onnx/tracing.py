"""One pass over a graph, which lowers each node in turn. It needs no device."""

import functools
import operator
import os
from collections.abc import Iterable, Mapping, Sequence

import attrs
import onnx
from onnx.defs import OpSchema

from acl_py.onnx.graph import Graph, ModelError, Node, load, quoted
from acl_py.onnx.lowering import Lowering, Setting, Stop
from acl_py.onnx.operators import OPERATORS, OPSETS
from acl_py.onnx.report import NodeReport, Report, Verdict
from acl_py.onnx.schemas import conform, guess_outputs, schema_of
from acl_py.onnx.types import Names, tensor_type
from acl_py.onnx.values import Opaque, Value, plain
from acl_py.validate.files import profile_named

_NOT_MODELLED = "the profile does not model this operator; acl_py's own rules refuse nothing"


class Trace:
    """The values of a graph, and the verdicts on the nodes that made them.

    Attributes:
        values: By name, beginning with the inputs and weights that it is given.
    """

    def __init__(
        self, graph: Graph, values: Mapping[str, Value | Opaque], setting: Setting, names: Names
    ) -> None:
        self.values = dict(values)
        self._graph, self._setting, self._names = graph, setting, names
        self._reports: dict[Node, NodeReport] = {}

    def through(self, nodes: Iterable[Node]) -> Report:
        for node in nodes:
            self._reports[node] = self._visit(node)
        reports = sorted(self._reports.values(), key=lambda report: report.index)
        return Report(tuple(reports), self._setting.profile)

    def _visit(self, node: Node) -> NodeReport:
        lowering, schema = Lowering(node, self._setting), schema_of(node, self._graph)
        outputs: Sequence[Value | Opaque] | None = None
        if not (note := self._obstacle(node, schema)):
            assert schema is not None
            outputs = self._lower(lowering, schema)
            if outputs is None and not (lowering.violations or lowering.deferred):
                note = "an input's type or rank is not known, for want of an earlier node's verdict"
            elif self._setting.profile and not (lowering.violations or lowering.modelled):
                note = _NOT_MODELLED
        verdict = _verdict(lowering, checked=not note)
        becomes = self._becomes(lowering, outputs)
        if outputs is None:
            later = bool(lowering.deferred) and not lowering.violations
            outputs = guess_outputs(node, self._graph, self.values, self._names, later=later)
        self.values.update(zip(node.outputs, outputs, strict=True))
        self._absorb(lowering, verdict)
        findings = (lowering.violations, lowering.warnings, lowering.deferred)
        violations, warnings, deferred = map(tuple, findings)
        statuses = tuple(lowering.statuses)
        heading = (node.index, node.name, node.op, verdict, becomes, note)
        return NodeReport(*heading, violations, warnings, deferred, statuses)

    def _obstacle(self, node: Node, schema: OpSchema | None) -> str:
        """Why we have no description of the node, if we have none."""
        if node.op not in OPERATORS:
            nested = any(each.HasField("g") or each.graphs for each in node.proto.attribute)
            return "acl_py lacks this operator" + ", and did not look into its graphs" * nested
        opset = self._graph.opsets.get("", 0)
        if opset > (installed := onnx.defs.onnx_opset_version()):
            return f"the model has operator set {opset}, and the installed onnx ends at {installed}"
        if schema is None or schema.since_version not in versions(node.op):
            known = f"{OPSETS.start} to {OPSETS[-1]}"
            return f"acl_py has this operator as in operator sets {known}, not as in {opset}"
        return ""

    def _lower(self, lowering: Lowering, schema: OpSchema) -> Sequence[Value] | None:
        node, lowering.version = lowering.node, schema.since_version
        inputs = [self.values[name] if name else None for name in node.inputs]
        try:
            outputs = OPERATORS[node.op](lowering, *conform(lowering, schema, inputs))
        except Stop:
            return None
        return outputs if isinstance(outputs, tuple) else (outputs,)

    @staticmethod
    def _becomes(lowering: Lowering, outputs: Sequence[Value | Opaque] | None) -> tuple[str, ...]:
        if outputs is None:
            return ()
        if all(isinstance(output, Value) and output.on_host for output in outputs):
            return ("constant",)
        return tuple(dict.fromkeys(lowering.becomes)) or ("view",)

    def _absorb(self, lowering: Lowering, verdict: Verdict) -> None:
        """A node that only feeds a fused kernel shares its verdict."""
        for node in reversed(lowering.absorbed):
            if self._graph.uses[node.outputs[0]] > 1 or node not in self._reports:
                return
            report = self._reports[node]
            shared = verdict if report.note == _NOT_MODELLED else report.verdict
            self._reports[node] = attrs.evolve(
                report,
                verdict=shared,
                becomes=tuple(lowering.becomes),
                note="part of a channel shuffle, which the Reshape after the Transpose runs",
            )


@functools.cache
def versions(op: str) -> frozenset[int]:
    """The versions of one of our operators that are in force in the operator sets that we know."""
    opsets = (opset for opset in OPSETS if onnx.defs.has(op, opset))
    return frozenset(onnx.defs.get_schema(op, opset).since_version for opset in opsets)


def _verdict(lowering: Lowering, *, checked: bool) -> Verdict:
    if lowering.violations:
        return Verdict.REFUSED
    if not checked:
        return Verdict.NOT_CHECKED
    if lowering.warnings:
        return Verdict.WARNING
    return Verdict.DEFERRED if lowering.deferred else Verdict.ACCEPTED


def fit(graph: Graph, name: str, shape: tuple[int, ...]) -> None:
    """Raise unless the model has this input, and lets it have this shape."""
    if name not in graph.inputs:
        names = ", ".join(map(quoted, graph.inputs)) or "none"
        raise ModelError(f"the model has no input {quoted(name)}; its inputs are {names}")
    if (dims := Names().dims(graph.inputs[name])) is not None:
        pairs = zip(declared := plain(dims), shape, strict=False)
        if len(declared) != len(shape) or any(want not in (None, size) for want, size in pairs):
            raise ModelError(f"the input {quoted(name)} has shape {declared}, got {shape}")


def begin(graph: Graph, setting: Setting, shapes: Mapping[str, Iterable[int]]) -> Trace:
    """A trace from the weights and the inputs' declared types, with some shapes filled in."""
    names, types = Names(), dict(graph.inputs)
    for name, given in shapes.items():
        shape = tuple(map(operator.index, given))
        if not all(0 <= size < 2**63 for size in shape):
            raise ModelError(f"the sizes of {quoted(name)} must be from 0 to 2**63 - 1")
        fit(graph, name, shape)
        names.bind(types[name], shape)
        types[name] = tensor_type(types[name].tensor_type.elem_type, shape)
    inputs = {name: names.value(described, later=True) for name, described in types.items()}
    return Trace(graph, {**graph.weights, **inputs}, setting, names)


def check(
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    profile: str | None = None,
    shapes: Mapping[str, Iterable[int]] | None = None,
) -> Report:
    """Validate every node of any model, with no device. A damaged model raises `ModelError`.

    Args:
        model: A model, or the path of one. Weights in other files are never opened.
        profile: Also ask whether this library would take each node.
        shapes: The shapes of some inputs. A named size takes its value in the other inputs too.
    """
    setting = Setting(None if profile is None else profile_named(profile))
    graph = Graph.of(load(model) if isinstance(model, str | os.PathLike) else model)
    return begin(graph, setting, shapes or {}).through(graph.nodes)
