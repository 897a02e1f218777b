"""A case whose exact reference would take too long, and how it is checked."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import attrs
import numpy as np

import acl_py as acl
from acl_py.testing.check.guarded import elements_of
from benchmarks.case import Array, Case
from benchmarks.ours import Resident

_WINDOW_ELEMENTS = 256


@attrs.frozen(eq=False)
class Layer(Case):
    """Our result is the expected one, once a few windows of it have the reference's bits.

    The peers check the rest. A float of theirs may be off by `tolerance` times the largest result,
    which by default is too little for TF32. No window cuts `whole_axes`.
    """

    tolerance: float = 1e-4
    whole_axes: tuple[int, ...] = ()
    checked_by_peers: ClassVar[bool] = True

    def expected(self, device: acl.Device) -> Array:
        resident = Resident(self, self.operands[-1], device)
        kernel = resident.configure()
        results = resident.outputs(kernel)
        for window in dict.fromkeys(self._windows(kernel.config, results[0].shape)):
            for exact, result in zip(self._exact(kernel.config, window), results, strict=True):
                if not self.accepts(exact, np.asarray(result[window.slices]), ordered=True):
                    raise ArithmeticError(f"the result differs from the reference in {window}")
        return results[-1]

    def accepts(self, expected: Array, result: Array, *, ordered: bool) -> bool:
        if ordered or expected.dtype.kind != "f" or result.dtype != expected.dtype:
            return super().accepts(expected, result, ordered=True)
        return bool(np.abs(result - expected).max() <= self.tolerance * np.abs(expected).max())

    def _windows(self, config: Any, shape: tuple[int, ...]) -> Iterator[acl.Window]:
        """The first corner of dst, its middle and its last corner."""
        whole = {*self.whole_axes, *self.operator.kernel.uncut_axes(config)}
        whole |= {axis for axis, size in enumerate(shape) if size == 1}
        room = _WINDOW_ELEMENTS / math.prod(shape[axis] for axis in whole)
        side = math.ceil(room ** (1 / max(1, len(shape) - len(whole))))
        spans = [size if axis in whole else min(size, side) for axis, size in enumerate(shape)]
        for halves in range(3):
            starts = [(size - span) * halves // 2 for size, span in zip(shape, spans, strict=True)]
            yield acl.Window([(at, at + span, 1) for at, span in zip(starts, spans, strict=True)])

    def _exact(self, config: Any, window: acl.Window) -> list[Array]:
        part = self.operator.kernel.crop(config, window)
        inputs = [
            elements_of(array.ravel("K"), info.region)
            for (name, info), array in zip(part.operands.items(), self.operands, strict=True)
            if name not in config.schema().outputs
        ]
        attributes = {name: getattr(part, name) for name in self.attributes}
        exact = self.operator.kernel.reference(*inputs, **attributes)
        return list(exact) if isinstance(exact, tuple) else [exact]
