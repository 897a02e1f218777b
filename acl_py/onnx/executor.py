"""`Executor`: a model on a device, traced for each set of sizes. Importing this loads OpenCL."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from acl_py.graph.running import Runner
from acl_py.graph.stage import Watch
from acl_py.kernels.copy import CopyKernel
from acl_py.onnx.checking import begin, fit, uncollected
from acl_py.onnx.constants import folded
from acl_py.onnx.files import ModelError
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import quoted
from acl_py.onnx.repeats import Repeats
from acl_py.onnx.report import require
from acl_py.onnx.schedule import Execution, Schedule
from acl_py.onnx.types import kind_of
from acl_py.onnx.values import Opaque, Value
from acl_py.runtime.conversion import is_pyopencl_array
from acl_py.runtime.device import Device
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.memory import VECTOR_ALIGNMENT
from acl_py.runtime.tensor import Tensor
from acl_py.tensor_info import TensorInfo

_SCHEDULES_KEPT = 32


class Executor:
    """What `Session` and the backend's `PreparedModel` are faces of."""

    def __init__(self, graph: Graph, open_device: Callable[[], Device], seed: int = 0) -> None:
        try:
            self.runner, self._seed = Runner(open_device()), seed
        except DeviceError:
            require(begin(graph, Setting(), {}).through(graph.nodes))  # that holds on any device
            raise
        self._stored = frozenset(graph.weights)
        self.report, self._folded, whole = folded(graph, self.runner, seed)
        self._whole = whole or self._folded
        for name in graph.outputs:
            if isinstance(self._folded.weights.get(name), Opaque):
                raise ModelError(f"the output {quoted(name)} is not a tensor that acl_py can hold")
        self._schedules = OrderedDict[tuple[tuple[str, TensorInfo], ...], Schedule]()
        self._repeats = Repeats()
        self._accepted: dict[str, object] = {}  # each input's latest dtype and shape
        self._lock = threading.Lock()

    def run(
        self, inputs: Any, wanted: Iterable[str] | None = None, watch: Watch | None = None
    ) -> list[Tensor | NDArray[Any]]:
        """The outputs, or those wanted. They are Tensors if any input is."""
        graph = self._whole.overriding(inputs) if isinstance(inputs, Mapping) else self._whole
        given = self._named(graph, inputs)
        tensors = {name: self._uploaded(graph, name, value) for name, value in given.items()}
        key = tuple((name, tensor.info) for name, tensor in tensors.items())
        with self._lock:
            schedule = self._schedules.get(key)
        run = Execution(self.runner, watch)
        if schedule is None or not run.replay(schedule, tensors):
            # What was folded at first may depend on an initializer that is now overridden.
            is_usual = graph is self._whole
            graph = self._folded if is_usual else folded(graph, self.runner, self._seed)[1]
            run = Execution(self.runner, watch)
            with uncollected():
                schedule = run.trace(graph, tensors, self._seed, self._repeats)
        with self._lock:
            self._schedules[key] = schedule
            self._schedules.move_to_end(key)
            if len(self._schedules) > _SCHEDULES_KEPT:
                self._schedules.popitem(last=False)
        resident = any(isinstance(value, Tensor) for value in given.values())
        outputs: Sequence[Value] = schedule.outputs
        if wanted is not None:
            outputs = [outputs[graph.outputs.index(name)] for name in wanted]
        return [self._result(run, each, resident) for each in outputs]

    def _uploaded(self, graph: Graph, name: str, value: Any) -> Tensor:
        device = self.runner.device
        if is_pyopencl_array(value):  # NumPy would read it an element at a time
            raise TypeError(f"give the input {quoted(name)} as Tensor.from_pyopencl(array)")
        given = value if isinstance(value, Tensor) else np.asarray(value)
        if self._accepted.get(name) != (form := (given.dtype, given.shape)):
            if (declared := kind_of(graph.inputs[name])) not in (None, given.dtype.name):
                raise ModelError(f"the input {quoted(name)} is {declared}, got {given.dtype.name}")
            fit(graph, name, given.shape)
            self._accepted[name] = form
        if not isinstance(given, Tensor):
            return Tensor.from_numpy(given, device=device)
        if given.device != device:
            raise ModelError(f"the input {quoted(name)} is not on {device!r}")
        if given._memory.alignment < VECTOR_ALIGNMENT:  # which the recorded kernels count on
            aligned = Tensor.empty(TensorInfo(given.shape, given.dtype), device=device)
            CopyKernel.configure(given.info, aligned.info, device=device).run_op(given, aligned)
            return aligned
        return given

    def _result(self, run: Execution, value: Value, resident: bool) -> Tensor | NDArray[Any]:
        if not value.on_host:
            return run.tensor(value) if resident else run.tensor(value).numpy()
        array = value.array()
        return Tensor.from_numpy(array, device=self.runner.device) if resident else array.copy()

    def _named(self, graph: Graph, inputs: Any) -> dict[str, Any]:
        names = list(graph.inputs)
        if isinstance(inputs, Mapping):
            if set(inputs) == set(names):
                return {name: inputs[name] for name in names}
            for name in (inputs.keys() & self._stored) - {*graph.overridable}:
                how = "to be overridden it must also be an input, in IR version 4 or later"
                raise ModelError(f"the initializer {quoted(name)} is a constant: {how}")
            got = ", ".join(map(repr, inputs)) or "none"
        else:
            values = inputs if isinstance(inputs, list | tuple) else [inputs]
            if len(values) == len(names):
                return dict(zip(names, values, strict=True))
            got = f"{len(values)} values"
        raise ModelError(
            f"the model's inputs are {', '.join(map(quoted, names)) or 'none'}, got {got}"
        )
