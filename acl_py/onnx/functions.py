"""Operators that a body of nodes defines: the model's own functions, and ONNX's."""

import graphlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from onnx import AttributeProto, FunctionProto, GraphProto, ModelProto, NodeProto, TypeProto

from acl_py.onnx.files import ModelError
from acl_py.onnx.nodes import domain_of, quoted, text

_Key: TypeAlias = tuple[str, str, str]
Functions: TypeAlias = Mapping[_Key, FunctionProto]

_MOST_NODES = 2**20  # a small file can nest calls that would take years to expand


def key_of(node: NodeProto) -> _Key:
    return domain_of(node), text(node.op_type), text(node.overload)


def local_functions(model: ModelProto) -> Functions:
    functions = {}
    for each in model.functions:
        key = domain_of(each), text(each.name), text(each.overload)
        functions[key] = FunctionProto.FromString(each.SerializeToString())  # free of the model
    if not functions:
        return {}
    called = {key: [*map(key_of, _all_nodes(each.node))] for key, each in functions.items()}
    sizes: dict[_Key, int] = {}
    try:
        for key in graphlib.TopologicalSorter(called).static_order():
            sizes[key] = min(1 + sum(sizes[each] for each in called.get(key, ())), _MOST_NODES + 1)
    except graphlib.CycleError as error:
        raise ModelError(f"the function {quoted(error.args[1][0][1])} calls itself") from None
    if sum(sizes.get(key_of(node), 1) for node in _all_nodes(model.graph.node)) > _MOST_NODES:
        raise ModelError(f"its functions expand to over {_MOST_NODES:,} nodes")
    return functions


def has_body(schema: Any) -> bool:
    """`schema` is an OpSchema, whose type hints lack its functions."""
    return bool(schema.has_function or schema.has_context_dependent_function)


def standard_function(
    schema: Any, opset: int, node: NodeProto, types: Sequence[TypeProto]
) -> FunctionProto | None:
    """ONNX's definition of the node, if it has one for these attributes and types of input."""
    plain, by_context = (
        schema.function_opset_versions,
        schema.context_dependent_function_opset_versions,
    )
    # A body may have been written in a later operator set than the operator.
    versions = sorted((*plain, *by_context))
    version = max((each for each in versions if each <= opset), default=versions[0])
    if version in by_context:
        described = [each.SerializeToString() for each in types]
        try:
            found = schema.get_context_dependent_function_with_opset_version(
                version, node.SerializeToString(), described
            )
        except Exception:  # C++ raises many kinds, and each means that it has none
            return None
    else:
        found = schema.get_function_with_opset_version(version)
    function = FunctionProto.FromString(found)
    for name, attribute in schema.attributes.items():
        if attribute.default_value.type:
            function.attribute_proto.add().CopyFrom(attribute.default_value)
            function.attribute_proto[-1].name = name
    return function if function.node else None


def bound(function: FunctionProto, node: NodeProto) -> GraphProto:
    """The body with this call's attributes, and only the inputs and outputs that it names."""
    graph = GraphProto(node=function.node, value_info=function.value_info)
    for listed, formals, actuals in (
        (graph.input, function.input, node.input),
        (graph.output, function.output, node.output),
    ):
        for formal, actual in zip(formals, actuals, strict=False):
            if actual:
                listed.add().name = text(formal)
    absent = set(function.input) - {each.name for each in graph.input}
    given = {each.name: each for each in (*function.attribute_proto, *node.attribute)}
    for inner in [*_all_nodes(graph.node)]:
        if absent.intersection(inner.input):
            inner.input[:] = ["" if name in absent else text(name) for name in inner.input]
        for at, attribute in reversed([*enumerate(inner.attribute)]):
            if attribute.ref_attr_name in given:
                name = text(attribute.name)
                attribute.CopyFrom(given[attribute.ref_attr_name])
                attribute.name = name
            elif attribute.ref_attr_name:
                del inner.attribute[at]
    return graph


def _all_nodes(nodes: Iterable[NodeProto]) -> Iterator[NodeProto]:
    """With those of the graphs in their attributes."""
    for node in nodes:
        yield node
        for attribute in node.attribute:
            if attribute.type == AttributeProto.GRAPH:
                yield from _all_nodes(attribute.g.node)
