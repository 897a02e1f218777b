"""Running a graph in stages, between which the host reads what decides a shape or a branch."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import onnx
from numpy.typing import NDArray

from acl_py.graph.running import Runner
from acl_py.graph.stage import Stage, Watch
from acl_py.graph.steps import Step, Storage
from acl_py.onnx.files import ModelError
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import NodeLowering, Setting, Stop
from acl_py.onnx.nodes import Node, quoted
from acl_py.onnx.repeats import Repeats
from acl_py.onnx.report import require
from acl_py.onnx.tracing import Trace
from acl_py.onnx.types import Names
from acl_py.onnx.values import Value
from acl_py.runtime.tensor import Tensor


class Leg(NamedTuple):
    """A stage, and the buffers that are needed after it.

    Attributes:
        watched: A value that the host then reads, and its bytes when the rest was traced.
    """

    stage: Stage
    kept: frozenset[Storage]
    watched: tuple[Value, bytes] | None


class Schedule(NamedTuple):
    """A model for inputs of certain shapes."""

    inputs: Mapping[str, Storage]
    legs: tuple[Leg, ...]
    outputs: tuple[Value, ...]


class Execution:
    """The buffers of one run."""

    def __init__(self, runner: Runner, watch: Watch | None = None) -> None:
        self._runner, self._watch = runner, watch
        self._buffers: dict[Storage, Tensor] = {}

    def tensor(self, value: Value) -> Tensor:
        whole = self._buffers.get(value.storage)
        return (self._runner.constant(value.storage) if whole is None else whole)._view(value.info)

    def replay(self, schedule: Schedule, inputs: Mapping[str, Tensor]) -> bool:
        """Run it all, unless a value that decides a shape is not what it was."""
        self._buffers = {schedule.inputs[name]: tensor for name, tensor in inputs.items()}
        for stage, kept, watched in schedule.legs:
            self._enqueue(stage, kept)
            if watched and self.tensor(watched[0]).numpy().tobytes() != watched[1]:
                return False
        return True

    def trace(
        self, graph: Graph, inputs: Mapping[str, Tensor], seed: int, repeats: Repeats | None = None
    ) -> Schedule:
        """Lower the graph for these inputs, and run it. The result does the same again."""
        given = {name: Value(t.shape, t.info, Storage(t.info)) for name, t in inputs.items()}
        self._buffers = {given[name].storage: tensor for name, tensor in inputs.items()}
        legs: list[Leg] = []

        def read(value: Value, made: Sequence[Value]) -> NDArray[Any]:
            live = [value, *made, *(each for values in setting.live for each in values())]
            stage, kept = self._begin(setting.steps, live)
            array = self.tensor(value).numpy()
            legs.append(Leg(stage, kept, (value, array.tobytes())))
            return array

        setting = Setting(device=self._runner.device.info, read=read, seed=seed)
        trace = Trace(graph, {**graph.weights, **given}, setting, Names(), repeats=repeats)
        try:
            report = trace.through(graph.nodes)
        finally:
            setting.read = None  # a cycle, which would hold the run's buffers until a collection
        if repeats and not report:  # a refusal reports on every node
            return self.trace(graph, inputs, seed)
        require(report)
        results = (trace.values[name] for name in graph.outputs)
        storages = (each.storage for each in results if isinstance(each, Value))
        taken = {*filter(self._runner.constants.__contains__, storages)}
        taken.update(value.storage for value in given.values())
        outputs = tuple(_own(name, trace, setting, taken) for name in graph.outputs)
        legs.append(Leg(*self._begin(setting.steps, outputs), None))
        return Schedule({name: value.storage for name, value in given.items()}, (*legs,), outputs)

    def _begin(self, steps: list[Step], live: Iterable[Value]) -> tuple[Stage, frozenset[Storage]]:
        kept = frozenset(value.storage for value in live)
        self._enqueue(stage := self._runner.stage(steps, kept, self._buffers), kept)
        steps.clear()
        return stage, kept

    def _enqueue(self, stage: Stage, kept: frozenset[Storage]) -> None:
        stage.run(self._buffers, self._watch)
        self._buffers = {storage: t for storage, t in self._buffers.items() if storage in kept}


def _own(name: str, trace: Trace, setting: Setting, taken: set[Storage]) -> Value:
    """An output in row-major memory that no input, constant or other output shares."""
    if not isinstance(value := trace.values[name], Value):
        raise ModelError(f"the output {quoted(name)} is not a tensor that acl_py can hold")
    if not value.dense or value.storage in taken:
        lowering = NodeLowering(Node(-1, name, "Identity", (), (), onnx.NodeProto()), setting)
        try:
            value = lowering.copy(value)
        except Stop:
            reason = lowering.violations[0]
            raise MemoryError(f"the output {quoted(name)}: {reason.message}") from None
    taken.add(value.storage)
    return value
