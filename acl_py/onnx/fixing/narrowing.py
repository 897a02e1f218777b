"""Computing in int32 what the model computes in int64, where that wins nodes.

The model's inputs and outputs keep their dtypes, and so do the operands that ONNX wants as int64.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from acl_py.onnx.fixing import protos, ranges
from acl_py.onnx.fixing.rewriting import rewritten
from acl_py.onnx.fixing.scopes import Patch, Scope
from acl_py.onnx.nodes import Node, quoted
from acl_py.onnx.schemas import formal_at, schema_of
from acl_py.onnx.values import Value

# Those whose result is the same in either width, if it and the operands fit.
_EITHER_WIDTH = {
    *ranges.MOVING,
    *("Abs", "Add", "Clip", "Div", "Max", "Min", "Mul", "Neg", "Sign", "Sub"),
    *("ArgMax", "ArgMin", "CumSum", "ReduceMax", "ReduceMin", "ReduceSum", "TopK"),
    *("Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"),
    *("Cast", "NonZero", "Pad", "Scatter", "ScatterElements", "ScatterND", "Shape", "Size"),
}
_PARAMETERS = ("axes", "axis", "ends", "starts", "steps")  # a library takes these as numbers


class _Operands(NamedTuple):
    """Some of a node's inputs and outputs, by their places."""

    inputs: list[int]
    outputs: list[int]

    def names(self, node: Node) -> list[str]:
        return [
            *(node.inputs[at] for at in self.inputs),
            *(node.outputs[at] for at in self.outputs),
        ]


def narrow(scope: Scope) -> Patch:
    nodes = scope.graph.nodes
    chosen = {node: own for node in nodes if any(own := _operands(scope, node, proved=True))}
    wide = set(scope.graph.outputs)
    for node in nodes:
        narrowed = chosen[node].inputs if node in chosen else ()
        wide.update(name for at, name in enumerate(node.reads) if at not in narrowed)
    patches: dict[Node, Patch] = {}
    for group in _groups(scope, chosen):
        if refused := sum(_is_lost(scope, node) for node in group):
            narrow_names: dict[str, str] = {}
            own_patches = {n: _narrowed(scope, n, chosen[n], narrow_names, wide) for n in group}
            casts = sum(node.outputs[at] in wide for node in group for at in chosen[node].outputs)
            # A cast back to int64 is refused too, but is worth a node that does work.
            if (left := _count_lost(scope, own_patches)) <= refused and left - casts < refused:
                patches |= own_patches
                scope.context.changes["nodes narrowed from int64 to int32"] += len(group)
    whole = Patch(scope)
    for node in nodes:
        whole.extend(patches.get(node) or Patch(scope, nodes=[node.proto]))
    return whole


def obstacle(scope: Scope, node: Node) -> str:
    """Why a refused node was not narrowed, if that would have mended it."""
    if node.op == "ScatterND" and any(
        "index-dtype" in v.rule for v in scope.reports[node].violations
    ):
        return "ONNX allows only int64 for 'indices', so convert them as you port the node"
    operands = _operands(scope, node, proved=False)
    if not any(operands) or _count_lost(scope, {node: _narrowed(scope, node, operands, {}, set())}):
        return ""
    found = [scope.ranges[name] for name in operands.names(node)]
    if origins := dict.fromkeys(quoted(name) for each in found for name in each.origins):
        return f"int32 would do, given a --range that fits it for {', '.join(origins)}"
    if not all(each.within(ranges.INT32) for each in found):
        return "int32 would do, but a constant is too large for it"
    return (
        "int32 would do, but an output of the model, or ONNX's rule for a later node, needs int64"
    )


def _operands(scope: Scope, node: Node, *, proved: bool) -> _Operands:
    """The int64 ones that ONNX lets be int32. Those that share a type parameter go together."""
    found = _Operands([], [])
    if node.op not in _EITHER_WIDTH or (schema := schema_of(node, scope.graph)) is None:
        return found
    if not any(_is_int64(scope, name) for name in (*node.inputs, *node.outputs)):
        return found
    groups = defaultdict[str, _Operands](lambda: _Operands([], []))
    sides = (node.inputs, schema.inputs), (node.outputs, schema.outputs)
    for side, (listed, formals) in enumerate(sides):
        for at, name in enumerate(listed):
            if name and (formal := formal_at(formals, at)).name not in _PARAMETERS:
                groups[formal.type_str][side].append(at)
    for constraint in schema.type_constraints:
        names = (group := groups[constraint.type_param_str]).names(node)
        if (
            "tensor(int32)" in constraint.allowed_type_strs
            and all(_is_int64(scope, name) for name in names)
            and not (proved and not all(scope.ranges[n].within(ranges.INT32) for n in names))
        ):
            found.inputs.extend(group.inputs)
            found.outputs.extend(group.outputs)
    return found


def _is_int64(scope: Scope, name: str) -> bool:
    return isinstance(value := scope.values.get(name), Value) and value.dtype == "int64"


def _groups(scope: Scope, chosen: Mapping[Node, _Operands]) -> Iterator[Sequence[Node]]:
    """The nodes that narrowed values connect, in the graph's order."""
    sharing = defaultdict[str, list[Node]](list)
    for node, operands in chosen.items():
        for name in operands.names(node):
            if name not in scope.graph.weights:
                sharing[name].append(node)
    places = {node: at for at, node in enumerate(chosen)}
    seen: set[Node] = set()
    for first in chosen:
        if first not in seen:
            seen.add(first)
            for node in (group := [first]):
                for name in chosen[node].names(node):
                    group += (new := {*sharing.pop(name, ())} - seen)
                    seen |= new
            yield sorted(group, key=places.__getitem__)


def _narrowed(
    scope: Scope, node: Node, operands: _Operands, names: dict[str, str], wide: set[str]
) -> Patch:
    """The node and its casts. `names` has the int32 values so far, and `wide` must stay int64."""
    patch, proto = Patch(scope), protos.copied(node.proto)
    for at in operands.inputs:
        if (name := node.inputs[at]) not in names:
            patch.stem = name
            if name in scope.graph.weights and (array := scope.constant(name)) is not None:
                names[name] = patch.store(array.astype(np.int32))
            else:
                names[name] = patch.add("Cast", name, to=TensorProto.INT32)
        proto.input[at] = names[name]
    if node.op == "Cast":
        (to,) = (each for each in proto.attribute if each.name == "to")
        to.i = TensorProto.INT32 if operands.outputs else to.i
        source = scope.values[node.inputs[0]]
        is_int32 = isinstance(source, Value) and source.dtype == "int32"
        if to.i == TensorProto.INT32 and (operands.inputs or is_int32):
            proto.op_type = "Identity"
            proto.ClearField("attribute")
    patch.nodes.append(proto)
    for at in operands.outputs:
        patch.stem = name = node.outputs[at]
        proto.output[at] = names[name] = scope.context.fresh(f"{name}/int32")
        if name in wide:
            patch.add("Cast", names[name], to=TensorProto.INT64)
            patch.nodes[-1].output[0] = name
    return patch


def _is_lost(scope: Scope, node: Node) -> bool:
    return scope.refuses(node) and rewritten(scope, node) is None


def _count_lost(scope: Scope, patches: Mapping[Node, Patch]) -> int:
    whole = Patch(scope)
    for patch in patches.values():
        whole.extend(patch)
    trial = whole.traced()
    return sum(_is_lost(trial, node) for node in trial.graph.nodes)
