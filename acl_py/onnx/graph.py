"""A model's graphs, read from messages that may be damaged."""

import graphlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import attrs
import onnx
from onnx import FunctionProto, GraphProto, ModelProto, NodeProto, TypeProto

from acl_py.onnx.files import ModelError, Reader, read_tensor
from acl_py.onnx.functions import Functions, local_functions
from acl_py.onnx.nodes import Node, domain_of, quoted, text
from acl_py.onnx.types import dtype_name, kind_of
from acl_py.onnx.values import Opaque, Value

_OVERRIDES_SINCE = 4  # earlier IR versions had to list every initializer as an input


@attrs.frozen
class Graph:
    """A graph, branch or function body, in which each name is defined once and before its use.

    Attributes:
        inputs: The inputs that have no initializer.
        overridable: The inputs that have one, which is a constant until the input is given.
        declared: The types that the file states for any value.
        uses: How many times each value is read, or given as an output.
        captures: The values that a branch takes from the graph around it.
        branches: Those of each If, by the attribute's name.
        bodies: That of each call of the model's own functions, once it has been met.
        read: Gives the value of a stored tensor.
    """

    nodes: tuple[Node, ...]
    inputs: Mapping[str, TypeProto]
    overridable: tuple[str, ...]
    outputs: tuple[str, ...]
    weights: Mapping[str, Value | Opaque]
    declared: Mapping[str, TypeProto]
    opsets: Mapping[str, int]
    uses: Mapping[str, int]
    captures: tuple[str, ...]
    branches: Mapping[Node, Mapping[str, "Graph"]]
    functions: Functions
    read: Reader
    bodies: dict[Node, "Graph"] = attrs.Factory(dict)

    @classmethod
    def of(cls, model: ModelProto, read: Reader = read_tensor) -> "Graph":
        if not isinstance(model, ModelProto):
            raise TypeError(f"expected an onnx.ModelProto, got {type(model).__name__}")
        if not model.graph.output:
            raise ModelError("it has no graph, or one with no outputs")
        if not model.opset_import:
            raise ModelError("it names no operator set, as when a file is cut short")
        graph = cls._of(model.graph, _opsets(model.opset_import), local_functions(model), read)
        graph._require_closed()
        overrides = model.ir_version >= _OVERRIDES_SINCE
        return graph if overrides else attrs.evolve(graph, overridable=())

    def body(self, graph: GraphProto, function: FunctionProto) -> "Graph":
        """That of a function which this graph calls."""
        opsets = {**self.opsets, **_opsets(function.opset_import)}
        try:
            body = self._of(graph, opsets, self.functions, self.read)
            body._require_closed()
        except ModelError as error:
            raise ModelError(f"in the function {quoted(text(function.name))}, {error}") from None
        return body

    def _require_closed(self) -> None:
        for name in self.captures:
            reader = next(
                (n for n in self.nodes if name and name in n.reads), "the list of outputs"
            )
            raise ModelError(f"{reader} needs {quoted(name)}, which nothing defines")

    @classmethod
    def _of(
        cls, graph: GraphProto, opsets: Mapping[str, int], functions: Functions, read: Reader
    ) -> "Graph":
        sparse = [
            NodeProto(
                op_type="Constant",
                output=[text(each.values.name)],
                attribute=[onnx.helper.make_attribute("sparse_value", each)],
            )
            for each in graph.sparse_initializer
        ]
        nodes = [Node.of(*each) for each in enumerate([*graph.node, *sparse])]
        branches = {}
        for at, node in enumerate(nodes):
            if node.op == "If":
                given = (each for each in node.proto.attribute if each.HasField("g"))
                own = {text(each.name): cls._of(each.g, opsets, functions, read) for each in given}
                if any(each.inputs for each in own.values()):
                    raise ModelError(f"a branch of {node} has inputs, which nothing could give it")
                captures = dict.fromkeys(name for each in own.values() for name in each.captures)
                nodes[at] = attrs.evolve(node, captures=tuple(captures))
                branches[nodes[at]] = own
        stored = [text(each.name) for each in graph.initializer]
        defaults = {*stored, *(each.output[0] for each in sparse)}
        listed = [text(each.name) for each in graph.input]
        fed = [name for name in listed if name not in defaults]
        made = [name for node in nodes for name in node.outputs if name]
        defined = Counter([*fed, *stored, *made])
        outputs = tuple(text(each.name) for each in graph.output)
        for name, count in defined.items():
            if count > 1:
                raise ModelError(f"the value {quoted(name)} is defined {count} times")
        uses = Counter([*(name for node in nodes for name in node.reads if name), *outputs])
        types = {text(v.name): v.type for v in (*graph.value_info, *graph.output, *graph.input)}
        _match_declarations(graph, types)
        return cls(
            _in_order(nodes),
            {name: types[name] for name in fed},
            tuple(name for name in listed if name in defaults),
            outputs,
            dict(zip(stored, map(read, graph.initializer), strict=True)),
            types,
            opsets,
            uses,
            tuple(name for name in uses if name not in defined),
            branches,
            functions,
            read,
        )

    def overriding(self, names: Collection[str]) -> "Graph":
        """The graph in which those of these that are overridable are plain inputs."""
        if not (given := {name: self.declared[name] for name in self.overridable if name in names}):
            return self
        return attrs.evolve(
            self,
            # A sparse initializer is a node.
            nodes=tuple(node for node in self.nodes if given.keys().isdisjoint(node.outputs)),
            inputs={**self.inputs, **given},
            weights={name: value for name, value in self.weights.items() if name not in given},
        )


def _opsets(imports: Sequence[onnx.OperatorSetIdProto]) -> dict[str, int]:
    """Of two for one domain, the higher counts."""
    return {domain_of(each): each.version for each in sorted(imports, key=lambda i: i.version)}


def _match_declarations(graph: GraphProto, types: Mapping[str, TypeProto]) -> None:
    """Raise if a value has two dtypes before any node is looked at."""
    claims = [
        *(("stored", text(each.name), dtype_name(each.data_type)) for each in graph.initializer),
        *(("an output", text(each.name), kind_of(each.type)) for each in graph.output),
    ]
    seen = {name: kind for name, described in types.items() if (kind := kind_of(described))}
    for role, name, kind in reversed(claims):
        if kind is not None and (declared := seen.setdefault(name, kind)) != kind:
            raise ModelError(f"{quoted(name)} is declared as {declared}, but is {role} as {kind}")


def _in_order(nodes: list[Node]) -> tuple[Node, ...]:
    """ONNX asks for sorted nodes, but other runtimes do not insist, so such files exist."""
    makers = {name: node for node in nodes for name in node.outputs if name}
    needs = {node: [makers[name] for name in node.reads if name in makers] for node in nodes}
    if all(maker.index < node.index for node in nodes for maker in needs[node]):
        return tuple(nodes)
    try:
        return tuple(graphlib.TopologicalSorter(needs).static_order())
    except graphlib.CycleError as error:
        raise ModelError(f"the graph has a cycle through {error.args[1][0]}") from None
