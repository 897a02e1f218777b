"""QDQ groups: DequantizeLinear, an operator and QuantizeLinear are one quantised call to ACL."""

from collections import defaultdict
from collections.abc import Container, Mapping
from typing import NamedTuple

import attrs

from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.mapping import rules
from acl_py.onnx.mapping.call import NodeCall
from acl_py.onnx.mapping.quantized import FORMS, INTEGERS, Quantized, distinct
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import NodeReport, Verdict, gravest
from acl_py.onnx.values import Opaque, Value

_CLAMPS = ("Relu", "Clip")  # it makes no difference whether these come before or after rounding


class _Group(NamedTuple):
    """`before` dequantise the operator's inputs. `after` are a clamp, if any, and the quantiser."""

    before: list[Node]
    operator: Node
    after: list[Node]
    inputs: list[Quantized]
    output: Quantized


@attrs.frozen
class _Finder:
    graph: Graph
    values: Mapping[str, Value | Opaque]
    mapped: Mapping[Node, NodeLowering]
    constants: Container[Value]
    makers: Mapping[str, Node]

    def value(self, name: str) -> Value | None:
        return value if isinstance(value := self.values.get(name), Value) else None

    def is_sound(self, node: Node) -> bool:
        """Whether ACL has judged it, and nothing else refuses it."""
        lowering = self.mapped.get(node)
        if lowering is None or not all(self.value(n) for n in (*node.inputs, *node.outputs) if n):
            return False
        ids = [each.rule for each in lowering.violations]
        return rules.KNOWN_RANK.id not in ids and all(each.startswith("acl.") for each in ids)

    def only_feeding(self, reader: Node) -> Node | None:
        """The node whose result goes to this one's first input, and nowhere else."""
        node = self.makers.get(reader.inputs[0])
        if node is None or node.outputs[0] != reader.inputs[0] or not self.is_sound(node):
            return None
        return node if sum(self.graph.uses.get(name, 0) for name in node.outputs) == 1 else None

    def group(self, last: Node) -> _Group | None:
        if last.op != "QuantizeLinear" or not self.is_sound(last):
            return None
        operator, after = self.only_feeding(last), [last]
        if operator and operator.op in _CLAMPS and not self.mapped[operator].violations:
            earlier = self.only_feeding(operator)
            if earlier and earlier.op != "DequantizeLinear":
                operator, after = earlier, [operator, last]
        if operator is None or (form := FORMS.get(operator.op)) is None:
            return None
        names = operator.inputs[: form.inputs]
        made = [self.makers[name] for name in names if name in self.makers]
        before = [node for node in made if node.op == "DequantizeLinear" and node.inputs]
        inputs = [each for node in before if (each := self.quantized(node, node.inputs[0]))]
        output = self.quantized(last, last.outputs[0])
        if output is None or len(inputs) < len(names):
            return None
        data = (*inputs[:1], output) if form.has_weights else (*inputs, output)
        is_plain = all(each.axis is None for each in data)
        return _Group(before, operator, after, inputs, output) if is_plain else None

    def quantized(self, node: Node, integers: str) -> Quantized | None:
        """What a QuantizeLinear or DequantizeLinear says of a tensor, if ACL has such a type."""
        tensor, *given = (self.value(name) for name in (integers, *node.inputs[1:]) if name)
        parameters = [each for each in given if each is not None and each in self.constants]
        attributes = {each.name: each.i for each in node.proto.attribute}
        if not (tensor and given) or len(parameters) < len(given) or attributes.get("block_size"):
            return None
        if tensor.dtype.name not in INTEGERS or self.value(node.outputs[0]) is None:
            return None
        found = (distinct(p.array().ravel().tolist()) if p.constant else () for p in parameters)
        scales, zeros, *_ = (*found, (0,))
        if tensor.dtype == "int16" and any(zeros):
            return None
        varies = tensor.rank and any(size != 1 for size in parameters[0].dims)
        axis = attributes.get("axis", 1) % tensor.rank if varies else None
        return Quantized(tensor.dtype.name, scales, zeros, axis)


def regrouped(
    graph: Graph,
    values: Mapping[str, Value | Opaque],
    mapped: Mapping[Node, NodeLowering],
    constants: Container[Value],
    reports: Mapping[Node, NodeReport],
) -> dict[Node, NodeReport]:
    """New reports for the nodes of a graph's groups, which so far are judged one by one."""
    makers = {name: node for node in reports for name in node.outputs if name}
    finder = _Finder(graph, values, mapped, constants, makers)
    changed, served = {}, defaultdict(list)
    for group in filter(None, map(finder.group, mapped)):
        changed[group.operator] = whole = _judged(finder, group, reports[group.operator])
        changed |= {node: _part_of([whole], reports[node]) for node in group.after}
        for node in group.before:
            served[node].append(whole)
    for node, wholes in served.items():
        if finder.is_sound(node) and len(wholes) == graph.uses[node.outputs[0]]:
            changed[node] = _part_of(wholes, reports[node])
    return changed


def _judged(finder: _Finder, group: _Group, report: NodeReport) -> NodeReport:
    node, form = finder.mapped[group.operator], FORMS[group.operator.op]
    result = finder.value(group.operator.outputs[0])
    assert result is not None
    call = NodeCall(node, [finder.value(name) for name in group.operator.inputs], [result])
    if call.holds(rules.QUANTIZED_DTYPE, dtype=group.inputs[0].dtype, allowed=form.dtypes):
        form.judge(call, group.inputs, group.output)
    found = {
        Verdict.REFUSED: node.violations,
        Verdict.WARNING: node.warnings,
        Verdict.DEFERRED: node.deferred,
    }
    return attrs.evolve(
        report,
        verdict=gravest([*filter(found.get, found)]),
        violations=tuple(node.violations),
        warnings=tuple(node.warnings),
        statuses=tuple(node.statuses),
        configs=tuple(node.configs),
        function=form.function or node.function,
    )


def _part_of(wholes: list[NodeReport], report: NodeReport) -> NodeReport:
    """It needs no call of its own. The operator alone has the findings, so each is said once."""
    taken = [whole for whole in wholes if whole.verdict is not Verdict.REFUSED]
    return attrs.evolve(
        report,
        verdict=Verdict.ACCEPTED if taken else Verdict.REFUSED,
        note="part of a quantised group" + ("" if taken else ", whose operator is refused"),
        violations=(),
        warnings=(),
        deferred=(),
        statuses=(),
        function=(taken or wholes)[0].function,
    )
