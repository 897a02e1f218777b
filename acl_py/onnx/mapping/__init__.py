"""What Arm Compute Library says of a node, when a porter maps it to the nearest function."""

from collections.abc import Sequence

import attrs
import numpy as np
from onnx import TensorProto
from onnx.defs import OpSchema

from acl_py.onnx import functions
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.mapping import rules
from acl_py.onnx.mapping.call import NodeCall
from acl_py.onnx.mapping.table import FUNCTIONS, INSTEAD, MOVERS, UNMODELLED
from acl_py.onnx.operators import OPERATORS
from acl_py.onnx.schemas import input_names
from acl_py.onnx.types import Names
from acl_py.onnx.values import Opaque, Value

_Values = Sequence[Value | Opaque | None]


def stand_in(op: str, inputs: _Values, names: Names) -> Value | None:
    """For a first input of bfloat16, which ACL can move and no TensorInfo describes."""
    if op not in MOVERS or not isinstance(data := next(iter(inputs), None), Opaque):
        return None
    if data.type.tensor_type.elem_type != TensorProto.BFLOAT16:
        return None
    return (
        None if (dims := names.dims(data.type)) is None else Value.fresh(dims, np.dtype("uint16"))
    )


def judge(
    node: NodeLowering, graph: Graph, schema: OpSchema, inputs: _Values, outputs: _Values | None
) -> None:
    """Add ACL's findings to a node that is not folded. `outputs` is None if it was not lowered."""
    op = node.node.op
    if mapped := FUNCTIONS.get(op):
        node.function = next(iter(mapped.functions), None)
        if outputs is not None and not node.violations:
            _apply(node, graph, schema, inputs, outputs)
        elif node.deferred and not node.violations:
            node.holds(rules.KNOWN_RANK, rank=None)
    elif op in UNMODELLED:
        node.function = UNMODELLED[op]
    elif not _is_expanded(op, schema, inputs):
        cause, _, repair = rules.HAS_FUNCTION.why.partition("; ")
        why = f"{cause}; {INSTEAD.get(op, repair)}"
        node.holds(attrs.evolve(rules.HAS_FUNCTION, why=why), op, function=None)


def _is_expanded(op: str, schema: OpSchema, inputs: _Values) -> bool:
    """Whether a porter puts other nodes in this one's place. Those have verdicts of their own."""
    if op == "If":
        return any(isinstance(each, Value) and each.constant for each in inputs)
    return op not in OPERATORS and functions.has_body(schema)


def _apply(
    node: NodeLowering, graph: Graph, schema: OpSchema, inputs: _Values, outputs: _Values
) -> None:
    mapped, names = FUNCTIONS[node.node.op], input_names(schema)
    first, *others = zip(node.node.outputs, outputs, strict=False)
    read = [first[1], *(each for name, each in others if graph.uses.get(name))]
    given = [each if isinstance(each, Value) else None for each in inputs]
    call = NodeCall(node, given, [each for each in read if isinstance(each, Value)])
    tensors = {}
    for at, value in enumerate(given):
        if value is not None and (name := names[min(at, len(names) - 1)]) in mapped.constant:
            call.require_constant(name, value)
        elif value is not None:
            tensors[f"input{at}"] = value
    mapped.judge(call)
    call.require_describable(
        tensors | {f"output{at}": each for at, each in enumerate(call.outputs)}
    )
