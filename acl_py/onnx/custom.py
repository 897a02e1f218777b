"""What plug-ins add to a model's check: operators of other domains, and profiles."""

from collections.abc import Sequence
from typing import Any

import attrs
from onnx import AttributeProto

from acl_py.kernels import Kernel
from acl_py.onnx import calls, rules
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import NodeLowering, Stop
from acl_py.onnx.nodes import Node, domain_of, text
from acl_py.onnx.schemas import attribute_value, described
from acl_py.onnx.types import DTYPES
from acl_py.onnx.values import Opaque, Value
from acl_py.plugins import ONNX_OPERATORS, OnnxOperator
from acl_py.validate import Config
from acl_py.validate.attributes import Domain
from acl_py.validate.profiles import PROFILES

_READABLE = [*map(AttributeProto.AttributeType.Value, ("INT", "INTS", "FLOAT", "FLOATS", "STRING"))]


def _operator_of(node: Node) -> OnnxOperator | None:
    found = ONNX_OPERATORS.get(node.op) if (domain := domain_of(node.proto)) else None
    return found if found and found.domain == domain else None


def kernel_of(node: Node, graph: Graph) -> type[Kernel[Any]] | None:
    found = _operator_of(node)
    return found.kernel if found and graph.opsets.get(found.domain) in found.opsets else None


def obstacle(node: Node, graph: Graph) -> str | None:
    """None unless a plug-in has the operator. Then why the node has no kernel, if it has none."""
    if (found := _operator_of(node)) is None:
        return None
    if kernel_of(node, graph):
        return ""
    known, opset = ", ".join(map(str, found.opsets)), graph.opsets.get(found.domain, "none")
    return f"a plug-in has this operator in versions {known} of its domain; the model has {opset}"


def lower(
    node: NodeLowering, kind: type[Kernel[Any]], given: Sequence[Value | Opaque | None]
) -> tuple[Value, ...]:
    """The node's inputs and outputs are the kernel's in order, and its attributes by name."""
    schema = kind.config_type.schema()
    names = schema.operands[: -len(schema.outputs)]
    pairs = [*zip(names, given, strict=False)]
    needed = [name for name in names if name not in schema.omissible]
    left_out = tuple(name for name, value in pairs if value is None and name in needed)
    fewest = names.index(needed[-1]) + 1 if needed else 0
    node.holds(
        rules.INPUT_COUNT, count=len(given), fewest=fewest, most=len(names), left_out=left_out
    )
    count = len(node.node.outputs)
    node.holds(rules.OUTPUT_COUNT, count=count, expected=min(max(count, 1), len(schema.outputs)))
    _read_attributes(node, schema.attributes)
    if node.violations:
        raise Stop
    inputs = [None if value is None else described(node, value, name) for name, value in pairs]
    build: Any = kind.config_type
    infos = [value and value.info for value in inputs] + [None] * (len(names) - len(inputs))
    if not calls.verdict(build(*infos, **node.attributes), None):  # it may only refuse our views
        inputs = [value if value is None or value.dense else node.copy(value) for value in inputs]
    node.is_kernel(kind, **{name: name for name in schema.operands})
    return node.compute_all(kind, *inputs, **node.attributes)


def _read_attributes(node: NodeLowering, domains: dict[str, Domain]) -> None:
    given = {text(each.name): each for each in node.node.proto.attribute}
    required = (name for name, domain in domains.items() if domain.default is attrs.NOTHING)
    if node.holds(
        rules.ATTRIBUTES,
        missing=tuple(name for name in required if name not in given),
        unknown=tuple(name for name in given if name not in domains),
        mistyped=tuple(
            name for name, each in given.items() if each.type not in _READABLE or each.ref_attr_name
        ),
    ):
        node.attributes = {n: _meant(attribute_value(a), domains[n]) for n, a in given.items()}


def _meant(value: Any, domain: Domain) -> object:
    """ONNX spells bools and dtypes as integers."""
    if type(value) is int and not domain.integers:
        if domain.dtypes:
            return DTYPES.get(value, value)
        return next((each for each in domain.choices if each == value), value)
    return value


def judge(node: NodeLowering, graph: Graph, configs: Sequence[Config]) -> None:
    """If the profile or the node is a plug-in's, the profile judges each call, without views."""
    if (profile := node.setting.profile) is None:
        return
    if PROFILES.modules[profile].startswith("acl_py.") and not kernel_of(node.node, graph):
        return
    modelled = [config for config in configs if profile in config.profiles]
    node.modelled = len(modelled) == len(configs)
    for config in modelled:
        dense = config.replace(**{n: calls.dense(info) for n, info in config.operands.items()})
        free = dense.replace(**dict.fromkeys(config.schema().inferred))  # so repairs change inputs
        status = (free if free.resolved() == dense else dense).replace(profile=profile).validate()
        ours = {finding.rule for finding in calls.verdict(dense, None).deferred}
        deferred = tuple(finding for finding in status.deferred if finding.rule not in ours)
        node.record(attrs.evolve(status, deferred=deferred))
