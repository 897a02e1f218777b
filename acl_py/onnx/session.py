"""`Session`: a model on a device, with the calls of ONNX Runtime's `InferenceSession`."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from onnx import TensorProto, TypeProto

from acl_py.onnx import files
from acl_py.onnx.files import ModelError
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import quoted, text
from acl_py.onnx.types import DTYPES

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


class NodeArg(NamedTuple):
    """An input or output, as in `NodeArg("input_ids", "tensor(int64)", ["batch", 128])`."""

    name: str
    type: str
    shape: list[int | str | None]

    @classmethod
    def _of(cls, name: str, described: TypeProto) -> NodeArg:
        tensor = described.tensor_type
        sizes: list[int | str | None] = [
            dim.dim_value
            if dim.HasField("dim_value") and dim.dim_value >= 0
            else text(dim.dim_param) or None
            for dim in tensor.shape.dim
        ]
        names = {code: name for name, code in TensorProto.DataType.items()}
        return cls(name, f"tensor({names.get(tensor.elem_type, 'undefined').lower()})", sizes)


class Session:
    """A validated model on a device. Threads may share one.

    It pickles as its arguments, so another process needs the same file at the same path.

    Args:
        path: The model's file, or its bytes. Weights in other files are read from its folder.
        device: A `Device`, or a name that `Device.find` takes. By default, `Device.default()`.
        seed: Of the random operators. Runs repeat unless it changes.

    Attributes:
        report: Every node's verdict, and what it became.
        progress: Set it to a function, to be told how many kernels are compiled, and of how many.

    Raises:
        ModelError: A file is missing or damaged.
        RefusedModelError: Some nodes cannot run.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | bytes,
        *,
        device: Device | str | None = None,
        seed: int = 0,
    ) -> None:
        from acl_py.onnx.executor import Executor  # checking a model needs no OpenCL
        from acl_py.runtime.device import as_device

        if not 0 <= (seed := operator.index(seed)) < 2**64:
            raise ValueError(f"seed must be from 0 to 2**64 - 1, got {seed}")
        if isinstance(path, bytes):
            graph = Graph.of(files.parse(path), files.read_inside)
        else:
            path = Path(path).absolute()
            graph = Graph.of(files.load(path), files.reader_beside(path))
        self._executor = Executor(graph, lambda: as_device(device), seed)
        self.report = self._executor.report
        self.progress: Callable[[int, int], object] | None = None
        name = device if device is None or isinstance(device, str) else device.name
        self._again = functools.partial(type(self), path, device=name, seed=seed)
        self._inputs = [NodeArg._of(*each) for each in graph.inputs.items()]
        self._outputs = [NodeArg._of(name, graph.declared[name]) for name in graph.outputs]
        codes = {name: each.tensor_type.elem_type for name, each in graph.inputs.items()}
        self._dtypes = {name: DTYPES.get(code) for name, code in codes.items()}

    @property
    def device(self) -> Device:
        return self._executor.runner.device

    def get_inputs(self) -> list[NodeArg]:
        """Those that a run needs."""
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        return list(self._outputs)

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: None = None,
    ) -> list[Any]:
        """The named outputs, or else all of them.

        Args:
            input_feed: Lists, or arrays or Tensors of the declared dtypes. If any is a Tensor, the
                outputs are Tensors too, and stay on the device.
        """
        if run_options is not None:
            raise TypeError("a run takes no options: pass None")
        if isinstance(output_names, str | Mapping) or not isinstance(input_feed, Mapping):
            raise TypeError("run takes a list of the outputs' names or None, and a dict of inputs")
        known = [each.name for each in self._outputs]
        for name in (name for name in output_names or () if name not in known):
            names = ", ".join(map(quoted, known))
            raise ModelError(f"the model has no output {name!r}; its outputs are {names}")
        feed = {name: self._typed(name, value) for name, value in input_feed.items()}
        self._executor.runner.progress = self.progress
        return self._executor.run(feed, output_names or None)

    def _typed(self, name: str, value: Any) -> Any:
        if not isinstance(value, list) or (dtype := self._dtypes.get(name)) is None:
            return value
        try:
            typed = np.array(value, dtype)
        except (OverflowError, TypeError, ValueError) as error:
            raise ModelError(f"the input {quoted(name)} is {dtype}: {error}") from None
        if dtype.kind != "f" and not np.array_equal(typed, value):
            raise ModelError(f"the input {quoted(name)} is {dtype}, which cannot hold these values")
        return typed

    def __reduce__(self) -> tuple[Any, ...]:
        return self._again, ()
