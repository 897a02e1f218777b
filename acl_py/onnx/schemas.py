"""What the onnx package knows of an operator: its inputs and its attributes."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import onnx
from onnx.defs import OpSchema

from acl_py.dtypes import NAMES, DType
from acl_py.onnx import rules
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import NodeLowering, Stop
from acl_py.onnx.nodes import Node, domain_of, text
from acl_py.onnx.types import DTYPES, SPELLINGS, Names, kind_of
from acl_py.onnx.values import Opaque, Value, plain


def schema_of(node: Node, graph: Graph) -> OpSchema | None:
    domain = domain_of(node.proto)
    return _schema(text(node.proto.op_type), graph.opsets.get(domain, 0), domain)


@functools.lru_cache(maxsize=1024)
def _schema(op_type: str, opset: int, domain: str) -> OpSchema | None:
    try:
        return onnx.defs.get_schema(op_type, opset, domain)
    except (onnx.defs.SchemaError, TypeError):  # the latter for an opset beyond a C int
        return None


def formal_at(formals: Sequence[OpSchema.FormalParameter], at: int) -> OpSchema.FormalParameter:
    """The parameter for an input or output. A variadic one is the last."""
    return formals[min(at, len(formals) - 1)]


def described(node: NodeLowering, value: Value | Opaque, about: str) -> Value:
    """The value, if a TensorInfo describes it. Otherwise the node is refused, or waits."""
    if isinstance(value, Value):
        return value
    if (kind := kind_of(value.type)) is not None:
        node.require(rules.DTYPE, about, dtype=kind)
        if (dims := Names().dims(value.type)) is not None:
            node.fresh(plain(dims), DTYPES[value.type.tensor_type.elem_type])
    raise node.wait_for_rank(about) if value.later else Stop()


class _Signature(NamedTuple):
    """The parts of a schema that every node needs. Asking C++ for them is slow."""

    inputs: Sequence[OpSchema.FormalParameter]
    dtypes: Mapping[str, tuple[str, ...]]  # of each input's type parameter
    attributes: Mapping[str, int]  # the type of each
    required: Sequence[str]
    defaults: Mapping[str, Any]
    conforming: set[object]  # the counts and dtypes of operands that have passed


@functools.lru_cache(maxsize=1024)
def _signature(schema: OpSchema) -> _Signature:
    allowed = {each.type_param_str: each.allowed_type_strs for each in schema.type_constraints}
    dtypes = {
        name: tuple(SPELLINGS[each] for each in allowed.get(name, [name]) if each in SPELLINGS)
        for name in (formal.type_str for formal in schema.inputs)
    }
    defined: Any = schema.attributes.items()
    return _Signature(
        schema.inputs,
        dtypes,
        {name: int(each.type) for name, each in defined},
        [name for name, each in defined if each.required],
        {
            name: attribute_value(each.default_value)
            for name, each in defined
            if each.default_value.type
        },
        set(),
    )


@functools.lru_cache(maxsize=1024)
def input_names(schema: OpSchema) -> tuple[str, ...]:
    return tuple(formal.name for formal in schema.inputs)


def attribute_value(attribute: onnx.AttributeProto) -> Any:
    value: Any = onnx.helper.get_attribute_value(attribute)
    return text(value) if isinstance(value, bytes) else value


def conform(
    node: NodeLowering, schema: OpSchema, inputs: Sequence[Value | Opaque | None]
) -> list[Value | None]:
    """Hold the node to its operator's signature, read its attributes, and return its inputs."""
    signature = _signature(schema)
    given = [each for each in inputs if not isinstance(each, Opaque)]
    operands = len(node.node.outputs), *(each and each.dtype.num for each in given)
    if len(given) == len(inputs) and operands in signature.conforming:
        _read_attributes(node, signature)
        if node.violations:
            raise Stop
        return given
    formals = [formal_at(signature.inputs, at) for at in range(len(inputs)) if signature.inputs]
    optional = OpSchema.FormalParameterOption.Optional
    pairs = list(zip(formals, inputs, strict=False))
    left_out = tuple(f.name for f, value in pairs if value is None and f.option != optional)
    counts = {"count": len(inputs), "fewest": schema.min_input, "most": schema.max_input}
    node.holds(rules.INPUT_COUNT, **counts, left_out=left_out)
    nearest = min(max(count := len(node.node.outputs), schema.min_output), schema.max_output)
    node.holds(rules.OUTPUT_COUNT, count=count, expected=nearest)
    _read_attributes(node, signature)
    if node.violations:
        raise Stop
    values = [None if value is None else described(node, value, f.name) for f, value in pairs]
    groups: dict[str, dict[DType, str]] = defaultdict(dict)  # by type parameter, dtypes and inputs
    for formal, value in zip(formals, values, strict=True):
        if value is not None and formal.is_homogeneous:
            groups[formal.type_str].setdefault(value.dtype, formal.name)
    for parameter, users in groups.items():
        node.holds(rules.SAME_DTYPE, ", ".join(users.values()), dtypes=tuple(map(NAMES.get, users)))
        for dtype, name in users.items():
            options = signature.dtypes[parameter]
            node.holds(rules.INPUT_DTYPE, name, dtype=NAMES[dtype], allowed=options)
    if node.violations:
        raise Stop
    signature.conforming.add(operands)
    return values


def _read_attributes(node: NodeLowering, signature: _Signature) -> None:
    given, defined = {text(a.name): a for a in node.node.proto.attribute}, signature.attributes
    faults = {
        "missing": [name for name in signature.required if name not in given],
        "unknown": [name for name in given if name not in defined],
        "mistyped": [
            name
            for name, each in given.items()
            if name in defined and (each.type != defined[name] or each.ref_attr_name)
        ],
    }
    if node.holds(rules.ATTRIBUTES, **{fault: tuple(names) for fault, names in faults.items()}):
        node.attributes = {
            **signature.defaults,
            **{n: attribute_value(each) for n, each in given.items()},
        }
