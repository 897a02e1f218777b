"""`Revision`: a model that is being repaired."""

from collections.abc import Callable, Collection, Mapping

from onnx import GraphProto, ModelProto, NodeProto, TensorProto, TensorShapeProto, TypeProto

from acl_py.onnx.checking import begin
from acl_py.onnx.files import ModelError, Reader, is_external, read_tensor
from acl_py.onnx.fixing import protos
from acl_py.onnx.fixing.ranges import Range
from acl_py.onnx.fixing.scopes import Context, Patch, Scope
from acl_py.onnx.folding import BUDGET
from acl_py.onnx.functions import key_of
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import domain_of, quoted, text
from acl_py.onnx.types import CODES, Names
from acl_py.onnx.values import Opaque, Value
from acl_py.runtime.device import Device

_STORED_APART_SINCE = 4  # earlier IR versions had to list every initializer as an input


class Revision:
    """Its messages only point at their tensors, so that no pass copies a weight.

    Args:
        fed: Inputs with a default that stay inputs, like those with a shape or a range.
    """

    def __init__(
        self,
        model: ModelProto,
        read: Reader,
        *,
        profile: str | None,
        device: Device,
        shapes: Mapping[str, tuple[int, ...]],
        stated: Mapping[str, Range],
        fed: Collection[str] = (),
    ) -> None:
        self._tensors: dict[str, Value] = {}
        model = protos.copied(model)
        model.ClearField("training_info")
        for tensor in [*protos.within(model, TensorProto)]:
            if isinstance(value := read(tensor), Value):
                tensor.CopyFrom(self._pointer(text(tensor.name), value))
        self.model: ModelProto = protos.copied(model)  # which frees the weights' bytes
        for each in protos.within(self.model, GraphProto):
            each.ClearField("value_info")  # it may name sizes that no longer hold
        graph = Graph.of(self.model, self.read).overriding({*shapes, *stated, *fed})
        names = {text(each.name) for each in protos.within(self.model, NodeProto)}
        names.update(protos.defined(self.model), graph.inputs)
        budget = BUDGET + 4 * sum(value.info.size for value in self._tensors.values())
        self.context = Context(profile, device, stated, names, budget)
        self._declare_inputs(graph, begin(graph, Setting(), shapes).values)
        self._scope: Scope | None = None
        for name, claim in stated.items():
            _require_possible(name, claim, self.scope.values.get(name))

    def _declare_inputs(self, graph: Graph, values: Mapping[str, Value | Opaque]) -> None:
        proto, changes = self.model.graph, self.context.changes
        for each in proto.input:
            each.name = text(each.name)
        listed = [protos.copied(each) for each in proto.input if each.name in graph.inputs]
        for each in listed:
            declared = Names().dims(each.type)
            _declare(each.type, values[each.name])
            changes["inputs given fixed sizes"] += _fixed(declared) != _fixed(
                Names().dims(each.type)
            )
        changes["inputs with a default made constants"] += len(
            set(graph.overridable) - graph.inputs.keys()
        )
        proto.ClearField("input")
        proto.input.extend(listed)
        self._replace(proto, graph, [node.proto for node in graph.nodes], {})
        self.model.ir_version = max(self.model.ir_version, _STORED_APART_SINCE)

    def _pointer(self, name: str, value: Value) -> TensorProto:
        self._tensors[key := str(id(value))] = value
        tensor = TensorProto(name=name, data_type=CODES[value.dtype.name], dims=value.info.sizes)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(value=key)
        return tensor

    def read(self, tensor: TensorProto) -> Value | Opaque:
        value = read_tensor(tensor)
        points = isinstance(value, Value) and is_external(tensor)
        return self._tensors[tensor.external_data[0].value] if points else value

    @property
    def scope(self) -> Scope:
        """The main graph, as it now is."""
        if self._scope is None:
            graph, names = Graph.of(self.model, self.read), Names()
            inputs = {name: names.value(each, later=True) for name, each in graph.inputs.items()}
            self._scope = Scope(self.context, graph, inputs)
        return self._scope

    def apply(self, repair: Callable[[Scope], Patch]) -> bool:
        """To each branch, and then to the graph around it. Says whether anything changed."""
        before = self.context.changes.total()
        self._apply(repair, self.scope, self.model.graph)
        if changed := self.context.changes.total() > before:
            self._scope = None
        return changed

    def _apply(self, repair: Callable[[Scope], Patch], scope: Scope, proto: GraphProto) -> None:
        for node, branches in scope.branches.items():
            for each in node.proto.attribute:
                if each.name in branches:
                    self._apply(repair, branches[each.name], each.g)
        patch = repair(scope)
        self._replace(proto, scope.graph, patch.nodes, patch.weights)

    def _replace(
        self, proto: GraphProto, graph: Graph, nodes: list[NodeProto], weights: Mapping[str, Value]
    ) -> None:
        for field in ("node", "initializer", "sparse_initializer"):  # the last are nodes by now
            proto.ClearField(field)
        proto.node.extend(nodes)
        needed = set(protos.reads(proto))
        for name, value in {**graph.weights, **weights}.items():
            if name in needed and isinstance(value, Value):
                proto.initializer.append(self._pointer(name, value))

    def finish(self) -> None:
        """Declare the outputs' sizes, and drop the functions that nothing calls."""
        for each in self.model.graph.output:
            each.name = text(each.name)
            _declare(each.type, self.scope.values[each.name])
        called = {key_of(node) for node in protos.within(self.model.graph, NodeProto)}
        if called.isdisjoint(self.scope.graph.functions):
            self.model.ClearField("functions")
            used = {"", *(domain for domain, _, _ in called)}
            imports = [protos.copied(i) for i in self.model.opset_import if domain_of(i) in used]
            self.model.ClearField("opset_import")
            self.model.opset_import.extend(imports)


def _require_possible(name: str, claim: Range, value: Value | Opaque | None) -> None:
    if not isinstance(value, Value) or value.dtype.kind not in "iu":
        raise ModelError(f"--range names {quoted(name)}, which is no integer tensor of the model")
    if not claim.within(Range.of(value.dtype)):
        raise ModelError(f"the --range of {quoted(name)} is more than {value.dtype} can hold")


def _fixed(dims: tuple[object, ...] | None) -> int:
    return -1 if dims is None else sum(isinstance(dim, int) for dim in dims)


def _declare(described: TypeProto, value: Value | Opaque) -> None:
    """Write in what is known. A size that is still dynamic keeps its name."""
    if isinstance(value, Value):
        tensor = described.tensor_type
        tensor.elem_type = CODES[value.dtype.name]
        if len(tensor.shape.dim) != value.rank or not tensor.HasField("shape"):
            tensor.shape.CopyFrom(TensorShapeProto(dim=[{}] * value.rank))
        for dim, size in zip(tensor.shape.dim, value.dims, strict=True):
            if isinstance(size, int):
                dim.dim_value = size
