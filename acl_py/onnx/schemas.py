"""What the onnx package knows of an operator: its inputs, its attributes and its results' types."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import onnx
from onnx import TypeProto
from onnx.defs import OpSchema

from acl_py.onnx import rules
from acl_py.onnx.graph import Graph, Node, domain_of, text
from acl_py.onnx.lowering import Lowering, Stop
from acl_py.onnx.types import DTYPES, SPELLINGS, Names, kind_of
from acl_py.onnx.values import Opaque, Value, plain

_SHAPING = 64  # a constant that decides a shape has no more elements than this


def schema_of(node: Node, graph: Graph) -> OpSchema | None:
    domain = domain_of(node.proto)
    return _schema(text(node.proto.op_type), graph.opsets.get(domain, 0), domain)


@functools.lru_cache(maxsize=1024)
def _schema(op_type: str, opset: int, domain: str) -> OpSchema | None:
    try:
        return onnx.defs.get_schema(op_type, opset, domain)
    except (onnx.defs.SchemaError, TypeError):  # the latter for an opset beyond a C int
        return None


def described(node: Lowering, value: Value | Opaque, about: str) -> Value:
    """The value, if a TensorInfo describes it. Otherwise the node is refused, or waits."""
    if isinstance(value, Value):
        return value
    if (kind := kind_of(value.type)) is not None:
        node.require(rules.DTYPE, about, dtype=kind)
        if (dims := Names().dims(value.type)) is not None:
            node.fresh(plain(dims), DTYPES[value.type.tensor_type.elem_type])
    raise node.wait_for_rank(about) if value.later else Stop()


def conform(
    node: Lowering, schema: OpSchema, inputs: Sequence[Value | Opaque | None]
) -> list[Value | None]:
    """Hold the node to its operator's signature, read its attributes, and return its inputs."""
    formals = [
        schema.inputs[min(at, len(schema.inputs) - 1)] for at in range(len(inputs)) if schema.inputs
    ]
    optional = OpSchema.FormalParameterOption.Optional
    pairs = list(zip(formals, inputs, strict=False))
    left_out = tuple(f.name for f, value in pairs if value is None and f.option != optional)
    counts = {"count": len(inputs), "fewest": schema.min_input, "most": schema.max_input}
    node.holds(rules.INPUT_COUNT, **counts, left_out=left_out)
    node.holds(rules.OUTPUT_COUNT, count=len(node.node.outputs), expected=schema.max_output)
    _read_attributes(node, schema)
    if node.violations:
        raise Stop
    values = [None if value is None else described(node, value, f.name) for f, value in pairs]
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    groups: dict[str, dict[str, str]] = defaultdict(dict)  # by type parameter, dtypes and inputs
    for formal, value in zip(formals, values, strict=True):
        if value is not None:
            groups[formal.type_str].setdefault(value.dtype.name, formal.name)
    for parameter, users in groups.items():
        spellings = allowed.get(parameter, [parameter])
        options = tuple(SPELLINGS[each] for each in spellings if each in SPELLINGS)
        node.holds(rules.SAME_DTYPE, ", ".join(users.values()), dtypes=tuple(users))
        for dtype, name in users.items():
            node.holds(rules.INPUT_DTYPE, name, dtype=dtype, allowed=options)
    if node.violations:
        raise Stop
    return values


def _read_attributes(node: Lowering, schema: OpSchema) -> None:
    given = {text(each.name): each for each in node.node.proto.attribute}
    defined: Mapping[str, Any] = schema.attributes
    faults = {
        "missing": [name for name, each in defined.items() if each.required and name not in given],
        "unknown": [name for name in given if name not in defined],
        "mistyped": [
            name
            for name, each in given.items()
            if name in defined and (each.type != int(defined[name].type) or each.ref_attr_name)
        ],
    }
    if node.holds(rules.ATTRIBUTES, **{fault: tuple(names) for fault, names in faults.items()}):
        defaults = {name: each.default_value for name, each in defined.items()}
        for name, attribute in (defaults | given).items():
            if attribute.type:
                value: Any = onnx.helper.get_attribute_value(attribute)
                node.attributes[name] = text(value) if isinstance(value, bytes) else value


def guess_outputs(
    node: Node, graph: Graph, known: Mapping[str, Value | Opaque], names: Names, *, later: bool
) -> list[Value | Opaque]:
    """The outputs of a node that we did not lower: as ONNX infers them, or as the file says."""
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
    inputs = {name: known[name] for name in node.inputs if name}
    types = {name: names.type(value) for name, value in inputs.items()}
    if (schema := schema_of(node, graph)) is None or not all(map(kind_of, types.values())):
        return {}
    data = {
        name: onnx.numpy_helper.from_array(value.array())
        for name, value in inputs.items()
        if isinstance(value, Value) and value.constant and value.info.size <= _SHAPING
    }
    try:
        opsets = [onnx.helper.make_opsetid(*each) for each in graph.opsets.items()]
        return onnx.shape_inference.infer_node_outputs(
            schema, node.proto, types, data, opset_imports=opsets
        )
    except Exception:  # C++ raises many kinds at a faulty node, and each means "no types"
        return {}
