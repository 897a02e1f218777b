"""A standard ONNX backend: `prepare(model).run(inputs)`."""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.backend import base

from acl_py.onnx.graph import Graph, ModelError, Node, is_external, quoted, stored_tensors, text
from acl_py.onnx.lowering import Lowering, Setting, Stop
from acl_py.onnx.operators import OPSETS
from acl_py.onnx.program import Program, Run, Stage, Workshop
from acl_py.onnx.report import RefusedModelError, Report
from acl_py.onnx.tracing import Trace, begin, check, fit
from acl_py.onnx.types import Names, kind_of
from acl_py.onnx.values import Opaque, Storage, Value
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.tensor import Tensor, is_pyopencl_array
from acl_py.tensor_info import TensorInfo

__all__ = [
    "Backend",
    "PreparedModel",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]

_PROGRAMS_KEPT = 32


class PreparedModel(base.BackendRep):
    """A validated model on a device. Threads may share one.

    Attributes:
        report: Every node's verdict, and what it became.
    """

    def __init__(self, model: onnx.ModelProto, device: Device | str | None) -> None:
        graph = self._graph = Graph.of(model)
        for tensor in filter(is_external, stored_tensors(model.graph)):
            name = quoted(text(tensor.name))
            raise ModelError(f"the tensor {name} is in another file: load it with onnx.load(path)")
        try:
            self._workshop = Workshop(_device(device))
        except DeviceError:
            _require(check(model))  # that holds on any device, so it comes first
            raise
        trace = begin(graph, Setting(device=self.device.info), {})
        self.report = _require(trace.through(graph.nodes))
        self._constants, self._nodes = _split(graph, trace.values)
        for name in graph.outputs:
            if isinstance(self._constants.get(name), Opaque):
                raise ModelError(f"the output {quoted(name)} is not a tensor that acl_py can hold")
        self._programs: OrderedDict[tuple[TensorInfo, ...], Program] = OrderedDict()
        self._lock = threading.Lock()
        self._outputs: Any = base.namedtupledict("Outputs", graph.outputs)

    @property
    def device(self) -> Device:
        return self._workshop.device

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The outputs, by position or by name.

        Args:
            inputs: NumPy arrays or Tensors: a list in the model's order, or a dict by name. If any
                is a Tensor, the outputs are Tensors too, and stay on the device.
        """
        _refuse_options(kwargs)
        given = self._named(inputs)
        tensors = {name: self._uploaded(name, value) for name, value in given.items()}
        key = tuple(tensor.info for tensor in tensors.values())
        with self._lock:
            program = self._programs.get(key)
        if program is not None:
            run = Run(self._workshop, {program.inputs[name]: t for name, t in tensors.items()})
        if program is None or not run.replay(program):
            program, run = self._trace(tensors)
        with self._lock:
            self._programs[key] = program
            self._programs.move_to_end(key)
            if len(self._programs) > _PROGRAMS_KEPT:
                self._programs.popitem(last=False)
        resident = any(isinstance(value, Tensor) for value in given.values())
        results = (self._result(run, each, resident) for each in program.outputs)
        outputs: tuple[Any, ...] = self._outputs(*results)
        return outputs

    def _named(self, inputs: Any) -> dict[str, Any]:
        names = list(self._graph.inputs)
        expected = f"the model's inputs are {', '.join(map(quoted, names)) or 'none'}"
        if isinstance(inputs, Mapping):
            if set(inputs) != set(names):
                raise ModelError(f"{expected}, got {', '.join(map(repr, inputs)) or 'none'}")
            return {name: inputs[name] for name in names}
        values = inputs if isinstance(inputs, list | tuple) else [inputs]
        if len(values) != len(names):
            raise ModelError(f"{expected}, got {len(values)} values")
        return dict(zip(names, values, strict=True))

    def _uploaded(self, name: str, value: Any) -> Tensor:
        if is_pyopencl_array(value):  # NumPy would read it an element at a time
            raise TypeError(f"give the input {quoted(name)} as Tensor.from_pyopencl(array)")
        given = value if isinstance(value, Tensor) else np.asarray(value)
        if (declared := kind_of(self._graph.inputs[name])) not in (None, given.dtype.name):
            raise ModelError(f"the input {quoted(name)} is {declared}, got {given.dtype.name}")
        fit(self._graph, name, given.shape)
        if not isinstance(given, Tensor):
            return Tensor.from_numpy(given, device=self.device)
        if given.device != self.device:
            raise ModelError(f"the input {quoted(name)} is not on {self.device!r}")
        return given

    def _trace(self, tensors: Mapping[str, Tensor]) -> tuple[Program, Run]:
        """Lower the model for these inputs, and run it."""
        inputs = {name: Value(t.shape, t.info, Storage(t.info)) for name, t in tensors.items()}
        run = Run(self._workshop, {inputs[name].storage: t for name, t in tensors.items()})
        stages: list[Stage] = []

        def read(value: Value) -> NDArray[Any]:
            run.enqueue(calls := self._workshop.calls(setting.steps, None))
            setting.steps.clear()
            stages.append(Stage(calls, value, run.tensor(value).numpy()))
            return stages[-1].expected

        setting = Setting(device=self.device.info, read=read)
        trace = Trace(self._graph, {**self._constants, **inputs}, setting, Names())
        _require(trace.through(self._nodes))
        taken = {value.storage for value in inputs.values()}
        outputs = tuple(self._own(name, trace, setting, taken) for name in self._graph.outputs)
        run.enqueue(calls := self._workshop.calls(setting.steps, outputs))
        storages = {name: value.storage for name, value in inputs.items()}
        return Program(storages, tuple(stages), calls, outputs), run

    def _own(self, name: str, trace: Trace, setting: Setting, taken: set[Storage]) -> Value:
        """An output in row-major memory that no input or other output shares."""
        value = trace.values[name]
        assert isinstance(value, Value)
        if not value.dense or value.storage in taken:
            lowering = Lowering(Node(-1, name, "Identity", (), (), onnx.NodeProto()), setting)
            try:
                value = lowering.copy(value)
            except Stop:
                reason = lowering.violations[0]
                raise MemoryError(f"the output {quoted(name)}: {reason.message}") from None
        taken.add(value.storage)
        return value

    def _result(self, run: Run, value: Value, resident: bool) -> Tensor | NDArray[Any]:
        if not value.on_host:
            return run.tensor(value) if resident else run.tensor(value).numpy()
        array = value.array()
        return Tensor.from_numpy(array, device=self.device) if resident else array.copy()


def _split(
    graph: Graph, values: Mapping[str, Value | Opaque]
) -> tuple[dict[str, Value | Opaque], list[Node]]:
    """The constants that no input bears on and that a run needs, and the nodes that are left."""
    constants, nodes = dict(graph.weights), []
    for node in graph.nodes:
        results = {name: values[name] for name in node.outputs}
        folded = all(isinstance(each, Value) and each.on_host for each in results.values())
        if folded and all(name in constants for name in node.inputs if name):
            constants |= results
        else:
            nodes.append(node)
    needed = {*graph.outputs, *(name for node in nodes for name in node.inputs)}
    return {name: value for name, value in constants.items() if name in needed}, nodes


def _require(report: Report) -> Report:
    if not report:
        raise RefusedModelError(report)
    return report


def _refuse_options(options: Mapping[str, Any]) -> None:
    # onnx's test runner hands its tolerances to the backend.
    if unknown := options.keys() - {"rtol", "atol"}:
        raise TypeError(f"unknown options: {', '.join(sorted(unknown))}")


def _device(device: Device | str | None) -> Device:
    """ONNX calls every GPU "CUDA", and may number its devices."""
    kind, _, number = device.partition(":") if isinstance(device, str) else ("", "", "")
    if kind not in ("CPU", "CUDA"):
        return as_device(device)
    wanted = "cpu" if kind == "CPU" else "gpu"
    if number in ("", "0"):
        return as_device(wanted)
    alike = [each for each in Device.all() if each.kind == wanted]
    if not number.isdecimal() or int(number) >= len(alike):
        raise DeviceError(f"there is no device {device!r}: OpenCL has {len(alike)} of that kind")
    return alike[int(number)]


class Backend(base.Backend):
    """Every `device` is a `Device`, a name that `Device.find` takes, "CPU" or "CUDA"."""

    @classmethod
    def is_compatible(
        cls, model: onnx.ModelProto, device: Device | str | None = None, **kwargs: Any
    ) -> bool:
        """Whether `prepare` would take the model."""
        try:
            cls.prepare(model, device, **kwargs)
        except (ModelError, RefusedModelError, DeviceError):
            return False
        return True

    @classmethod
    def prepare(
        cls, model: onnx.ModelProto, device: Device | str | None = None, **kwargs: Any
    ) -> PreparedModel:
        """Validate every node and fold the constants. `RefusedModelError` has every refusal."""
        _refuse_options(kwargs)
        return PreparedModel(model, device)

    @classmethod
    def run_model(
        cls, model: onnx.ModelProto, inputs: Any, device: Device | str | None = None, **kwargs: Any
    ) -> tuple[Any, ...]:
        return cls.prepare(model, device, **kwargs).run(inputs)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: Device | str | None = None,
        outputs_info: Sequence[Any] | None = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Run one node, as in operator set `opset_version` or else the newest that we know."""
        names = [name for name in node.input if name]
        if not isinstance(inputs, Mapping):
            if len(inputs) != len(names):
                raise ModelError(f"the node has {len(names)} inputs, got {len(inputs)} values")
            inputs = dict(zip(names, inputs, strict=True))
        untyped = onnx.helper.make_empty_tensor_value_info
        graph = onnx.helper.make_graph(
            [node],
            "node",
            [untyped(name) for name in dict.fromkeys(names)],
            [untyped(name) for name in node.output if name],
        )
        opset = kwargs.pop("opset_version", min(onnx.defs.onnx_opset_version(), OPSETS[-1]))
        model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", opset)])
        return cls.run_model(model, inputs, device, **kwargs)

    @classmethod
    def supports_device(cls, device: str) -> bool:
        try:
            _device(device)
        except DeviceError:
            return False
        return True


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
