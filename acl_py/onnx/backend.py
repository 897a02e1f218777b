"""A standard ONNX backend: `prepare(model).run(inputs)`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import onnx
from onnx.backend import base

from acl_py.onnx.executor import Executor
from acl_py.onnx.files import ModelError, read_inside
from acl_py.onnx.graph import Graph
from acl_py.onnx.operators import OPSETS
from acl_py.onnx.report import RefusedModelError
from acl_py.runtime.device import Device, as_device
from acl_py.runtime.errors import DeviceError

__all__ = [
    "Backend",
    "PreparedModel",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]


class PreparedModel(base.BackendRep):
    """A validated model on a device. Threads may share one.

    Attributes:
        report: Every node's verdict, and what it became.
    """

    def __init__(self, model: onnx.ModelProto, device: Device | str | None) -> None:
        graph = Graph.of(model, read_inside)
        self._executor = Executor(graph, lambda: _device(device))
        self.report = self._executor.report
        self._outputs: Any = base.namedtupledict("Outputs", graph.outputs)

    @property
    def device(self) -> Device:
        return self._executor.runner.device

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The outputs, by position or by name.

        Args:
            inputs: NumPy arrays or Tensors: a list in the model's order, or a dict by name, which
                may also override initializers that are inputs. If any is a Tensor, the outputs are
                Tensors too, and stay on the device.
        """
        _refuse_options(kwargs)
        outputs: tuple[Any, ...] = self._outputs(*self._executor.run(inputs))
        return outputs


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
