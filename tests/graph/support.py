"""Graphs that are built a step at a time, with each result from the kernel's reference."""

import numpy as np

import acl_py as acl
from acl_py.graph.running import Runner
from acl_py.graph.steps import Step, Storage, View


class Builder:
    def __init__(self):
        self.steps, self.inputs, self._rows = [], {}, {}

    def _new(self, array, constant=False):
        info = acl.TensorInfo(array.shape, array.dtype)
        storage = Storage(info, array.ravel() if constant else None)
        self._rows[storage] = array.flatten()
        return View(storage, info)

    def constant(self, array):
        return self._new(np.asarray(array), constant=True)

    def input(self, array):
        view = self._new(array)
        self.inputs[view.storage] = array
        return view

    def array(self, view):
        row, (start, shape, strides, _) = self._rows[view.storage], view.info.region
        steps = [stride * row.itemsize for stride in strides]
        return np.ndarray(shape, row.dtype, row, start * row.itemsize, steps)

    def call(self, kind, *inputs, **attributes):
        dst = self._new(kind.reference(*map(self.array, inputs), **attributes))
        views = dict(zip(kind.config_type.schema().operands, inputs, strict=False))
        self.steps.append(Step.of(kind, views | {"dst": dst}, attributes))
        return dst

    def concatenate(self, views, axis):
        dst, edge = self._new(np.concatenate([*map(self.array, views)], axis)), 0
        for view in views:
            cut = slice(edge, edge := edge + view.info.shape[axis])
            slab = View(dst.storage, dst.info.view((*[slice(None)] * axis, cut)))
            self.steps.append(Step.of(acl.CopyKernel, {"src": view, "dst": slab}, {}))
        return dst

    def updated(self, view, row):
        """A copy, whose first row is then replaced."""
        dst, indices = self.concatenate([view], 0), self.constant([[0]])
        self.array(dst)[:1] = self.array(row)
        self.steps.append(
            Step.of(acl.ScatterKernel, {"updates": row, "indices": indices, "dst": dst}, {})
        )
        return dst

    def staged(self, *outputs):
        """The stage, once it has given the references' bits unrecorded, recorded and watched."""
        runner, ran = Runner(acl.Device.default()), []
        stage = runner.stage(self.steps, {view.storage for view in outputs}, self.inputs)
        for watch in (None, None, None, lambda step, *_: ran.append(step)):
            tensors = {at: acl.Tensor.from_numpy(array) for at, array in self.inputs.items()}
            stage.run(tensors, watch)
            for view in outputs:
                got = tensors[view.storage]._view(view.info).numpy()
                assert got.tobytes() == self.array(view).tobytes()
        return stage, ran


def kernels(graph, *outputs):
    return [step.config.op for step in graph.staged(*outputs)[1]]
