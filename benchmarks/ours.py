"""Checks and times acl_py."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pyopencl as cl

import acl_py as acl
from benchmarks.case import Array, Case, Layout, dense
from benchmarks.floor import copier
from benchmarks.results import WRONG, Timing
from benchmarks.timing import measure


class Resident:
    """A case whose inputs are on the device."""

    def __init__(
        self, case: Case, expected: Array, device: acl.Device, layout: Layout = dense
    ) -> None:
        self._case, self._expected, self._device, self._layout = case, expected, device, layout
        self._inputs = [self._upload(array) for array in case.operands[:-1]]

    def configure(self, *, ordered: bool = True) -> Any:
        attributes = {**self._case.attributes, **({} if ordered else {"ordered": False})}
        if self._case.constant:
            attributes["constants"] = {self._case.constant: self._inputs[1]}
        kernel, infos = self._case.operator.kernel, (tensor.info for tensor in self._inputs)
        # By name, since optional inputs may come before it.
        dst = {kernel.config_type.schema().operands[-1]: self._info(self._case.operands[-1])}
        return kernel.configure(*infos, **dst, **attributes, device=self._device)

    def outputs(self, kernel: Any) -> list[Array]:
        tensors = (*self._inputs, self._upload(self._case.operands[-1]))
        kernel.run_op(*tensors)
        return [tensor.numpy() for tensor in tensors[-len(kernel.config.schema().outputs) :]]

    def time_kernel(self, kernel: Any, *, ordered: bool = True) -> Timing:
        def bind(*tensors: acl.Tensor) -> Callable[[], cl.Event]:
            return functools.partial(kernel.run_op, *tensors)

        return self.time(bind, cl.Event.wait, kernel.explain().variant, ordered=ordered)

    def time(
        self,
        bind: Callable[..., Callable[[], Any]],
        wait: Callable[[Any], object],
        how: str = "",
        *,
        ordered: bool = True,
    ) -> Timing:
        """Check the call that `bind(*tensors)` gives, and time it only if it is right."""
        dst = self._upload(self._case.operands[-1])
        call = bind(*self._inputs, dst)
        wait(call())
        if not self._case.accepts(self._expected, dst.numpy(), ordered=ordered):
            return Timing(how=how, error=WRONG)
        if not self._case.restore:
            return Timing(measure(call, wait), how)

        start = self._upload(self._case.operands[-1])
        target, source = (tensor.to_pyopencl().base_data for tensor in (dst, start))
        restore = copier(self._device, target, source, dst[self._case.restore].info.nbytes)
        restore().wait()

        def restore_and_call() -> Any:
            restore()
            return call()

        return Timing(measure(restore_and_call, wait), how)

    def _upload(self, array: Array) -> acl.Tensor:
        stored, axes = _as_stored(array)
        tensor = acl.Tensor.from_numpy(stored, self._layout(stored), device=self._device)
        return tensor.transpose(axes) if axes else tensor

    def _info(self, array: Array) -> acl.TensorInfo:
        stored, axes = _as_stored(array)
        return self._layout(stored).transpose(axes) if axes else self._layout(stored)


def _as_stored(array: Array) -> tuple[Array, list[int]]:
    """For a transposed view, the row-major array behind it and the axes that give it back."""
    order = np.argsort([-stride for stride in array.strides], kind="stable")
    if array.flags.c_contiguous or not array.transpose(order).flags.c_contiguous:
        return array, []
    return array.transpose(order), np.argsort(order).tolist()


def attempt(work: Callable[[], Timing], how: str) -> Timing:
    """One failure must not cost the rest of a long run."""
    try:
        return work()
    except Exception as error:
        return Timing.failed(error, how)


def time_round_trip(case: Case, expected: Array, device: acl.Device) -> Timing:
    how = case.operator.function_name
    if not case.accepts(expected, case.call_function(device), ordered=True):
        return Timing(how=how, error=WRONG)
    return Timing(measure(lambda: case.call_function(device), lambda result: None), how)
