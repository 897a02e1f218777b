"""The outputs of a node that we did not lower, so that the nodes after it can still be checked."""

import copy
from collections.abc import Iterator, Mapping

import onnx
from onnx import NodeProto, TensorProto, TypeProto
from onnx.defs import OpSchema

from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import Node
from acl_py.onnx.schemas import formal_at, schema_of
from acl_py.onnx.types import CODES, SPELLINGS, Names, kind_of
from acl_py.onnx.values import Opaque, Value

_SHAPING = 64  # a constant that decides a shape has no more elements than this


def guess_outputs(
    node: Node, graph: Graph, known: Mapping[str, Value | Opaque], names: Names, *, later: bool
) -> list[Value | Opaque]:
    """The outputs as ONNX infers them, or as the file says."""
    inferred = _inferred(node, graph, known, names)
    guesses = []
    for name in node.outputs:
        options = [each[name] for each in (inferred, graph.declared) if name in each]
        values = [names.value(option, later=later) for option in options]
        typed = [each for each in values if isinstance(each, Value) or kind_of(each.type)]
        guesses.append(max(typed, key=_detail, default=Opaque(TypeProto(), later)))
    return guesses


def _detail(value: Value | Opaque) -> int:
    return -1 if isinstance(value, Opaque) else sum(isinstance(dim, int) for dim in value.dims)


def _inferred(
    node: Node, graph: Graph, known: Mapping[str, Value | Opaque], names: Names
) -> Mapping[str, TypeProto]:
    """ONNX infers nothing for a faulty node, so it is asked again about one that is mended."""
    inputs = {name: known[name] for name in node.inputs if name}
    types = {name: names.type(value) for name, value in inputs.items()}
    if (schema := schema_of(node, graph)) is None or not all(map(kind_of, types.values())):
        return {}
    data = {
        name: onnx.numpy_helper.from_array(value.array())
        for name, value in inputs.items()
        if isinstance(value, Value) and value.constant and value.info.size <= _SHAPING
    }
    if (found := _infer(schema, node.proto, graph, types, data)) is not None:
        return found
    defined = [each for each in node.proto.attribute if each.name in schema.attributes]
    proto = NodeProto(op_type=schema.name, domain=schema.domain, attribute=defined)
    proto.input.extend(node.inputs)
    proto.output.extend(node.outputs)
    mended, meant = _retyped(node, schema, types)
    data = {name: tensor for name, tensor in data.items() if mended[name] == types[name]}
    for vaguer in _with_sizes_hidden(mended):
        if (found := _infer(schema, proto, graph, vaguer, data)) is not None:
            for at, name in enumerate(node.outputs):
                if name in found and (code := meant.get(formal_at(schema.outputs, at).type_str)):
                    found[name].tensor_type.elem_type = code
            return found
    return {}


def _infer(
    schema: OpSchema,
    proto: NodeProto,
    graph: Graph,
    types: dict[str, TypeProto],
    data: dict[str, TensorProto],
) -> dict[str, TypeProto] | None:
    try:
        opsets = [onnx.helper.make_opsetid(*each) for each in graph.opsets.items()]
        return onnx.shape_inference.infer_node_outputs(
            schema, proto, types, data, opset_imports=opsets
        )
    except Exception:  # C++ raises many kinds at a faulty node, and each means "no types"
        return None


def _retyped(
    node: Node, schema: OpSchema, types: Mapping[str, TypeProto]
) -> tuple[dict[str, TypeProto], dict[str, int]]:
    """The inputs in dtypes that the operator takes, and each type parameter's first dtype."""
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    mended = copy.deepcopy(dict(types))
    meant: dict[str, int] = {}
    for at, name in enumerate(node.inputs if schema.inputs else ()):
        formal = formal_at(schema.inputs, at)
        if name and formal.is_homogeneous and types[name].HasField("tensor_type"):
            code = meant.setdefault(formal.type_str, types[name].tensor_type.elem_type)
            spellings = allowed.get(formal.type_str, [formal.type_str])
            codes = [CODES[SPELLINGS[each]] for each in spellings if each in SPELLINGS]
            mended[name].tensor_type.elem_type = code if code in codes or not codes else codes[0]
    return mended, {parameter: code for parameter, code in meant.items() if parameter in allowed}


def _with_sizes_hidden(types: Mapping[str, TypeProto]) -> Iterator[dict[str, TypeProto]]:
    """The types as they are, then with each axis from the last made unknown, and then all."""
    rank = min(_SHAPING, max((len(t.tensor_type.shape.dim) for t in types.values()), default=0))
    for axes in ((), *([axis] for axis in range(rank)), range(rank)):
        vaguer = copy.deepcopy(dict(types))
        for each in vaguer.values():
            for axis, dim in enumerate(reversed(each.tensor_type.shape.dim)):
                if axis in axes:
                    dim.Clear()
        yield vaguer
