"""`Repeats`: a node that is like an earlier one, on inputs like its inputs, is not lowered again.

A network repeats its layers, and much of it is the same at every sequence length.
"""

import weakref
from collections.abc import Callable, MutableMapping, Sequence
from typing import Any, NamedTuple

from onnx import TypeProto

from acl_py.graph.steps import Step, Storage
from acl_py.onnx import folded, folding
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import Node
from acl_py.onnx.operators import OPERATORS
from acl_py.onnx.report import NodeReport, Verdict
from acl_py.onnx.types import kind_of
from acl_py.onnx.values import LOOKED_AT, SHORT, Opaque, Origin, Value

_KEPT = 2048
_LARGEST = 2**10  # elements of a table that a node makes on the host, if it is to be kept


class _Lowered(NamedTuple):
    """What a node became. Buffers go by number: those of its inputs, and then those it made.

    Attributes:
        steps: Each one's kernel, its configuration, and its operands' buffers.
        outputs: An input's number, or else the sizes, info and buffer, and an origin's `perm`.
    """

    made: list[Storage]
    steps: list[tuple[Any, Any, dict[str, int]]]
    outputs: list[int | tuple[Any, ...]]


class Repeats:
    """For the runs of one model on one device, in which every size is known."""

    def __init__(self) -> None:
        self._forms = weakref.WeakKeyDictionary[Node, str]()
        self._lowered: dict[tuple[object, ...], _Lowered] = {}

    def lower(
        self,
        node: Node,
        graph: Graph,
        values: MutableMapping[str, Value | Opaque],
        setting: Setting,
        visit: Callable[[Node], NodeReport],
    ) -> NodeReport | None:
        """Define the node's outputs and add its steps, by `visit` unless it is a repeat."""
        if (form := self._forms.get(node)) is None:
            form = self._forms[node] = _form(node, graph)
        inputs: list[Any] = [values[name] for name in node.inputs if name]
        # Near the end of the budget, what is folded depends on the nodes before.
        if not form or setting.budget < folding.LARGEST or Opaque in map(type, inputs):
            return visit(node)
        key: list[object] = [form]
        if node.op == "Reshape":  # which may be the end of a shuffle
            for origin in inputs[0].lineage():
                inputs.append(origin.source)
                key.append(origin.perm)
        storages = [each.storage for each in inputs]
        for each in inputs:
            data = each.storage.data
            known = data is not None and (data.size > SHORT or data.tobytes())
            key += each.info, storages.index(each.storage), known
        if lowered := self._lowered.get(whole := tuple(key)):
            _repeat(lowered, node, inputs, storages, values, setting.steps)
            return None
        before, first = (setting.budget, setting.reads), len(setting.steps)
        report = visit(node)
        if report.verdict is Verdict.ACCEPTED and before == (setting.budget, setting.reads):
            outputs = [values[name] for name in node.outputs if name]
            if lowered := _learnt(node, inputs, outputs, setting.steps[first:]):
                if len(self._lowered) >= _KEPT:
                    self._lowered.clear()
                self._lowered[whole] = lowered
        return report


def _form(node: Node, graph: Graph) -> str:
    """All that bears on a node's lowering but its inputs, or nothing if it is one of a kind."""
    if node.op not in OPERATORS or node.op == "Constant" or node.op.startswith(folded.DRAWS):
        return ""
    attributes = [each.SerializeToString() for each in node.proto.attribute]
    named = [[bool(name) for name in names] for names in (node.inputs, node.outputs)]
    declared = [kind_of(graph.declared.get(name, TypeProto())) for name in node.outputs]
    return repr((node.op, graph.opsets.get(""), attributes, named, declared))


def _learnt(
    node: Node, inputs: list[Value], outputs: Sequence[Value | Opaque], steps: Sequence[Step]
) -> _Lowered | None:
    storages = [each.storage for each in inputs]
    if any(each in LOOKED_AT for each in storages):  # a key holds the elements of short ones only
        return None

    def number(storage: Storage) -> int:
        if storage not in storages:
            storages.append(storage)
        return storages.index(storage)

    results: list[int | tuple[Any, ...]] = []
    for each in outputs:
        if isinstance(each, Opaque):
            return None
        if each in inputs:
            results.append(inputs.index(each))
        elif each.origin and each.origin[:2] != (node, inputs[0]):
            return None
        else:
            perm = (each.origin.perm,) if each.origin else ()
            results.append((each.dims, each.info, number(each.storage), perm))
    calls = [(s.kind, s.config, {n: number(at) for n, at in s.storages.items()}) for s in steps]
    made = storages[len(inputs) :]
    if any(each.data is not None and each.data.size > _LARGEST for each in made):
        return None
    # Copies, since a device holds a constant for as long as its Storage lasts.
    return _Lowered([Storage(each.info, each.data) for each in made], calls, results)


def _repeat(
    lowered: _Lowered,
    node: Node,
    inputs: Sequence[Value],
    storages: list[Storage],
    values: MutableMapping[str, Value | Opaque],
    steps: list[Step],
) -> None:
    for each in lowered.made:
        storages.append(Storage(each.info, each.data))
    for kind, config, numbers in lowered.steps:
        steps.append(Step(kind, config, {n: storages[at] for n, at in numbers.items()}, (node,)))
    for name, result in zip(filter(None, node.outputs), lowered.outputs, strict=True):
        if isinstance(result, int):
            values[name] = inputs[result]
        else:
            dims, info, at, perm = result
            origin = Origin(node, inputs[0], *perm) if perm else None
            values[name] = Value(dims, info, storages[at], origin)
