"""One pass over a graph, which lowers each node in turn. It needs no device."""

import contextlib
import functools
import itertools
import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs
import onnx
from onnx.defs import OpSchema

from acl_py.dtypes import NAMES
from acl_py.onnx import branches, custom, folded, functions, mapping, rules
from acl_py.onnx.files import ModelError
from acl_py.onnx.graph import Graph
from acl_py.onnx.inference import guess_outputs
from acl_py.onnx.lowering import NodeLowering, Setting, Stop
from acl_py.onnx.mapping import qdq
from acl_py.onnx.nodes import Node, domain_of
from acl_py.onnx.operators import OPERATORS, OPSETS
from acl_py.onnx.repeats import Repeats
from acl_py.onnx.report import LACKING, ModelReport, NodeReport, Verdict, gravest
from acl_py.onnx.schemas import conform, schema_of
from acl_py.onnx.types import Names, kind_of
from acl_py.onnx.values import Opaque, Value
from acl_py.validate import UNKNOWN

_DEEPEST = 64  # of functions and branches inside one another
_NOT_MODELLED = "the profile does not model this operator; acl_py's own rules refuse nothing"
_UNFUSED = "the library's shuffle does not take it ({}), and the profile has no rules for its nodes"

_Inputs = Sequence[Value | Opaque | None]


class Trace:
    """The values of a graph, and the verdicts on the nodes that made them.

    Args:
        caller: In a function's body, the outputs of the calls that led to it.
        repeats: With it, the report leaves out each accepted node that repeats an earlier one.

    Attributes:
        values: By name, beginning with the inputs and weights that it is given.
    """

    def __init__(
        self,
        graph: Graph,
        values: Mapping[str, Value | Opaque],
        setting: Setting,
        names: Names,
        caller: tuple[str, ...] = (),
        repeats: Repeats | None = None,
    ) -> None:
        self.values, self._repeats = dict(values), repeats
        self._graph, self._setting, self._names, self._caller = graph, setting, names, caller
        setting.constants.update(w for w in graph.weights.values() if isinstance(w, Value))
        self._reports: dict[Node, NodeReport] = {}
        self._mapped: dict[Node, NodeLowering] = {}  # those that ACL has judged
        self._causes: dict[str, Node] = {}  # of each value, the node at which its type was lost
        self._uses_left = Counter(graph.uses)
        given = (*graph.inputs, *graph.captures)
        self._unread = {name: values[name] for name in given if graph.uses.get(name)}
        self._uncounted: list[Node] = []  # those since `_live` was last asked, which is seldom

    def _live(self) -> Iterator[Value]:
        """The values that the present node, a later one or the caller may yet read."""
        for node in self._uncounted:
            self._unread |= {name: self.values[name] for name in node.outputs if name}
            self._uses_left.subtract(node.reads)
            for name in (*node.reads, *node.outputs):
                if self._uses_left[name] <= 0:
                    self._unread.pop(name, None)
        self._uncounted.clear()
        for value in self._unread.values():
            if isinstance(value, Value):
                yield value
                yield from (origin.source for origin in value.lineage())

    def through(self, nodes: Iterable[Node]) -> ModelReport:
        self._setting.live.append(self._live)
        context = self._graph, self.values, self._setting, self._visit
        for node in nodes:
            if self._repeats is None:
                self._reports[node] = self._visit(node)
            elif report := self._repeats.lower(node, *context):
                self._reports[node] = report
            self._uncounted.append(node)
        self._setting.live.pop()
        if self._mapped:
            known = self.values, self._mapped, self._setting.constants
            self._reports |= qdq.regrouped(self._graph, *known, self._reports)
        reports = sorted(self._reports.values(), key=lambda report: report.index)
        return ModelReport(tuple(reports), self._setting.profile)

    def _visit(self, node: Node) -> NodeReport:
        lowering = NodeLowering(node, self._setting, self._graph.read, self._caller)
        schema = schema_of(node, self._graph)
        is_acl = self._setting.profile == "acl" and not custom.kernel_of(node, self._graph)
        inputs = [self.values[name] if name else None for name in node.inputs]
        if stand_in := is_acl and mapping.stand_in(node.op, inputs, self._names):
            inputs[0] = stand_in
        outputs: Sequence[Value | Opaque] | None = None
        is_fixed = folded.is_fixed(node, self._graph, inputs, self._setting.constants)
        cause = next((self._causes[name] for name in node.inputs if name in self._causes), None)
        if not (note := self._obstacle(node, schema)):
            with contextlib.suppress(Stop):
                outputs = self._outputs(lowering, schema, inputs)
            if outputs is not None and not stand_in:
                self._match_declarations(lowering, outputs)
                is_run = not (is_fixed or folded.is_on_host(node, inputs, outputs))
                custom.judge(lowering, self._graph, lowering.configs if is_run else [])
            if outputs is None and not (lowering.violations or lowering.deferred):
                since = "" if cause is None else f" after {cause}"
                note = f"an input's type or rank is not known{since}"
            elif self._setting.profile and not (is_acl or lowering.violations or lowering.modelled):
                unfused = ", ".join(lowering.unfused)
                note = _UNFUSED.format(unfused) if unfused else _NOT_MODELLED
        later = _verdict(lowering, checked=not note) is Verdict.DEFERRED
        becomes = self._becomes(lowering, outputs)
        is_folded = is_fixed or folded.is_on_host(node, inputs, outputs)
        if is_acl and schema and not is_folded:
            mapping.judge(lowering, self._graph, schema, inputs, outputs)
            self._mapped[node] = lowering
            note = "" if lowering.violations else note
        self._define(node, None if stand_in else outputs, later=later)
        for name in filter(None, node.outputs):
            if isinstance(value := self.values[name], Opaque):
                self._causes[name] = cause or node
            elif is_fixed or (is_folded and value.constant):
                self._setting.constants.add(value)
        self._absorb(lowering, verdict := _verdict(lowering, checked=not note))
        findings = (lowering.violations, lowering.warnings, lowering.deferred)
        violations, warnings, deferred = map(tuple, findings)
        details = (*lowering.statuses,), lowering.terms, (*lowering.inner,), (*lowering.configs,)
        heading = (node.index, node.name, node.op, verdict, becomes, note)
        return NodeReport(
            *heading, violations, warnings, deferred, *details, lowering.function, is_folded
        )

    def _define(self, node: Node, outputs: Sequence[Value | Opaque] | None, *, later: bool) -> None:
        if outputs is None or any(isinstance(output, Opaque) for output in outputs):
            guesses = guess_outputs(node, self._graph, self.values, self._names, later=later)
            pairs = zip(outputs or guesses, guesses, strict=False)
            outputs = [own if isinstance(own, Value) else guess for own, guess in pairs]
        self.values.update(zip(node.outputs, outputs, strict=False))

    def _obstacle(self, node: Node, schema: OpSchema | None) -> str:
        """Why we have no description of the node, if we have none."""
        is_ours = node.op in OPERATORS or node.op == "If"
        if not is_ours and functions.key_of(node.proto) in self._graph.functions:
            return ""
        if (lack := custom.obstacle(node, self._graph)) is not None:
            return lack
        if not (is_ours or (schema and functions.has_body(schema))):
            nested = any(each.HasField("g") or each.graphs for each in node.proto.attribute)
            return LACKING + ", and did not look into its graphs" * nested
        opset = self._graph.opsets.get("", 0)
        if opset > (installed := onnx.defs.onnx_opset_version()):
            return f"the model has operator set {opset}, and the installed onnx ends at {installed}"
        if is_ours and (schema is None or schema.since_version not in versions(node.op)):
            known = f"{OPSETS.start} to {OPSETS[-1]}"
            return f"acl_py has this operator as in operator sets {known}, not as in {opset}"
        return ""

    def _match_declarations(
        self, lowering: NodeLowering, outputs: Sequence[Value | Opaque]
    ) -> None:
        for name, output in zip(lowering.node.outputs, outputs, strict=False):
            declared = kind_of(self._graph.declared.get(name, onnx.TypeProto()))
            # A sparse tensor is a sparse initializer.
            if isinstance(output, Value) and declared not in (None, "sparse_tensor"):
                scope = {"dtype": NAMES[output.dtype], "declared": declared}
                lowering.holds(rules.DECLARED_DTYPE, name, **scope)

    def _outputs(
        self, lowering: NodeLowering, schema: OpSchema | None, given: _Inputs
    ) -> Sequence[Value | Opaque]:
        node = lowering.node
        if kernel := custom.kernel_of(node, self._graph):
            return custom.lower(lowering, kernel, given)
        function = self._graph.functions.get(functions.key_of(node.proto))
        if function and node.op not in OPERATORS:
            return self._call(lowering, function)
        assert schema is not None
        lowering.version = schema.since_version
        inputs = conform(lowering, schema, given)
        if node.op in OPERATORS:
            outputs = OPERATORS[node.op](lowering, *inputs)
            return outputs if isinstance(outputs, tuple) else (outputs,)
        if node.op == "If":
            assert inputs[0] is not None
            taken = [self._graph.branches[node][n] for n in branches.possible(lowering, inputs[0])]
            results = [self._enter(lowering, each, self.values, self._caller) for each in taken]
            return branches.merged(lowering, results)
        types = [self._names.type(each) if each else onnx.TypeProto() for each in inputs]
        opset = self._graph.opsets[domain_of(node.proto)]
        function = functions.standard_function(schema, opset, node.proto, types)
        if function is None:  # some bodies are written for known sizes
            is_dynamic = any(each and each.info.dynamic for each in inputs)
            lowering.holds(rules.HAS_BODY, defined=UNKNOWN if is_dynamic else False)
            raise Stop
        return self._call(lowering, function)

    def _call(self, lowering: NodeLowering, function: onnx.FunctionProto) -> list[Value | Opaque]:
        node, most = lowering.node, len(function.input)
        lowering.require(
            rules.INPUT_COUNT, count=len(node.inputs), fewest=0, most=most, left_out=()
        )
        named = len(node.outputs) - len([*itertools.takewhile(operator.not_, node.outputs[::-1])])
        lowering.require(rules.OUTPUT_COUNT, count=named, expected=min(named, len(function.output)))
        if (body := self._graph.bodies.get(node)) is None:
            body = self._graph.body(functions.bound(function, node.proto), function)
            if functions.key_of(node.proto) in self._graph.functions:  # ONNX's follow the sizes
                self._graph.bodies[node] = body
        arguments = (self.values[name] for name in node.inputs if name)
        given = dict(zip(body.inputs, arguments, strict=True))
        results = iter(self._enter(lowering, body, given, (*self._caller, *node.outputs)))
        return [next(results) if name else Opaque(onnx.TypeProto(), False) for name in node.outputs]

    def _enter(
        self,
        lowering: NodeLowering,
        graph: Graph,
        known: Mapping[str, Value | Opaque],
        caller: tuple[str, ...],
    ) -> list[Value | Opaque]:
        """The outputs of a graph inside the node."""
        if len(self._setting.live) > _DEEPEST:
            raise ModelError(f"its functions and branches are nested over {_DEEPEST} deep")
        given = {name: known[name] for name in (*graph.inputs, *graph.captures)}
        values = {**given, **graph.weights}
        trace = Trace(graph, values, self._setting, self._names, caller, self._repeats)
        reports = trace.through(graph.nodes).nodes
        lowering.inner += reports
        lowering.modelled = True
        kernels = (name for each in reports for name in each.becomes)
        lowering.becomes += (name for name in kernels if name not in ("constant", "view"))
        return [trace.values[name] for name in graph.outputs]

    @staticmethod
    def _becomes(
        lowering: NodeLowering, outputs: Sequence[Value | Opaque] | None
    ) -> tuple[str, ...]:
        if outputs is None:
            return ()
        if all(isinstance(output, Value) and output.on_host for output in outputs):
            return ("constant",)
        return tuple(dict.fromkeys(lowering.becomes)) or ("view",)

    def _absorb(self, lowering: NodeLowering, verdict: Verdict) -> None:
        """A node that only feeds a fused kernel shares its verdict."""
        for node in reversed(lowering.absorbed):
            if self._graph.uses[node.outputs[0]] > 1 or node not in self._reports:
                return
            report = self._reports[node]
            shared = verdict if report.note == _NOT_MODELLED else report.verdict
            if lowering.function == "CLChannelShuffleLayer":
                own = [each for each in report.violations if not each.rule.startswith("acl.")]
                shared = Verdict.REFUSED if own else verdict
                violations = (*own, *lowering.violations)
                report = attrs.evolve(report, violations=violations, function=lowering.function)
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


def _verdict(lowering: NodeLowering, *, checked: bool) -> Verdict:
    found = {
        Verdict.REFUSED: lowering.violations,
        Verdict.NOT_CHECKED: not checked,
        Verdict.WARNING: lowering.warnings,
        Verdict.DEFERRED: lowering.deferred,
    }
    return gravest([*filter(found.get, found), *(each.verdict for each in lowering.inner)])
