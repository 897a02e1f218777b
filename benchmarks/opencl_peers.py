"""The peers that run on our own OpenCL device. They are timed only when asked for."""

import ctypes
import functools
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl.array

import acl_py as acl
from benchmarks.case import Array, Case, Idiom
from benchmarks.peers import Peer


class CLBlast(Peer):
    module = family = "pyclblast"
    kinds = ()

    def __init__(self, device: acl.Device) -> None:
        super().__init__(device)
        self._queue = device.queue

    def _upload(self, array: Array) -> Any:
        return pyopencl.array.to_device(self._queue, np.ascontiguousarray(array))

    _upload_transposed = _upload

    def _download(self, array: Any) -> Array:
        return np.asarray(array.get())

    def _wait(self, result: Any) -> None:
        self._queue.finish()


class Tinygrad(Peer):
    """Under its JIT, and with its kernel search only if the variable BEAM asks for that."""

    module = family = "tinygrad"
    kinds = ()

    def __init__(self, device: acl.Device) -> None:
        super().__init__(device)
        # It would take the first platform's device.
        runtime = importlib.import_module("tinygrad.runtime.ops_cl")
        handle = ctypes.cast(device.queue.device.int_ptr, runtime.cl.cl_device_id)
        runtime.CLDevice.device_ids = [handle]
        self.library.helpers.DEV.value = "CL"
        self._device = self.library.Device["CL"]

    def model(self, path: Path, feed: dict[str, Array]) -> Callable[[], Any]:
        runner = importlib.import_module("tinygrad.nn.onnx").OnnxRunner(path)

        def run(*tensors: Any) -> Any:
            return [
                each.realize() for each in runner(dict(zip(feed, tensors, strict=True))).values()
            ]

        return self._warm(self.library.TinyJit(run), [*map(self._upload, feed.values())])

    def _bind(
        self,
        case: Case,
        function: Callable[..., Any],
        inputs: list[Any],
        start: Any,
        constants: list[Any],
    ) -> Callable[[], Any]:
        return self._warm(function, inputs)

    def _compile(self, case: Case, idiom: Idiom) -> Callable[..., Any]:
        jit: Callable[..., Any] = self.library.TinyJit(
            lambda *inputs: idiom.call(self.library, *inputs, None).realize()
        )
        return jit

    def _warm(self, jit: Callable[..., Any], inputs: list[Any]) -> Callable[[], Any]:
        for _ in range(2):  # the second call is captured
            jit(*inputs)
        return functools.partial(jit, *inputs)

    def _upload(self, array: Array) -> Any:
        return self.library.Tensor(array.copy()).realize()

    _upload_transposed = _upload

    def _download(self, array: Any) -> Array:
        return np.asarray(array.numpy())

    def _wait(self, result: Any) -> None:
        self._device.synchronize()
