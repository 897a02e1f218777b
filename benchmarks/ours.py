"""Checks and times acl_py."""

import functools
from collections.abc import Callable
from typing import Any

import pyopencl as cl

import acl_py as acl
from benchmarks.case import Array, Case, Layout, dense, is_transposed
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
        infos = (*(tensor.info for tensor in self._inputs), self._layout(self._case.operands[-1]))
        return self._case.operator.kernel.configure(*infos, **attributes, device=self._device)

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
        if is_transposed(array):
            return self._upload(array.T).transpose()
        return acl.Tensor.from_numpy(array, self._layout(array), device=self._device)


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
