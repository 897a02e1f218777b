"""A Hypothesis state machine: many calls on one device, with NumPy arrays as the model."""

from __future__ import annotations

import contextlib
import gc
import itertools
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from numpy.typing import NDArray

from acl_py.kernels.core.kernel import Kernel
from acl_py.tensor_info import TensorInfo
from acl_py.testing import signature
from acl_py.testing.bitwise import assert_same_bits
from acl_py.testing.case import Case
from acl_py.testing.check.kernel import require_cases
from acl_py.testing.generate.combinations import combined, space_of
from acl_py.testing.generate.draw import Choices
from acl_py.testing.generate.edits import resize
from acl_py.testing.generate.values import draw_data
from acl_py.testing.signature import KernelType, broken
from acl_py.validate import Config, ValidationError

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor

_DRAWS = st.data()
_ELEMENTS = 2**12
_ATTEMPTS = 3


def state_machine(
    *kernels: KernelType, device: Device | str | None = None
) -> type[RuleBasedStateMachine]:
    """A machine that mixes configuring, running, views, new shapes and dropped tensors.

    Pass it to `hypothesis.stateful.run_state_machine_as_test`. Each kernel class keeps to the
    programs of its `cases.example`.
    """
    if not kernels:
        raise TypeError("state_machine needs at least one kernel class")
    for kernel in kernels:
        require_cases(kernel)
    return type("KernelMachine", (_Machine,), {"kinds": kernels, "chosen_device": device})


@attrs.define(eq=False)
class _Buffer:
    """Memory on the device, and what it will hold once the queue has drained."""

    tensor: Tensor
    model: NDArray[Any]
    unsettled: tuple[KernelType, Config, dict[str, NDArray[Any]], str, _View] | None = None


@attrs.frozen(eq=False)
class _View:
    buffer: _Buffer
    tensor: Tensor
    model: NDArray[Any]


class _Machine(RuleBasedStateMachine):
    kinds: ClassVar[tuple[KernelType, ...]]
    chosen_device: ClassVar[Device | str | None]

    def __init__(self) -> None:
        from acl_py.runtime.device import as_device

        super().__init__()
        self.device = as_device(self.chosen_device)
        self.kernels: list[tuple[Kernel[Any], Config]] = []
        self.buffers: list[_Buffer] = []

    @initialize(data=_DRAWS)
    def begin(self, data: st.DataObject) -> None:
        self.configure(data)

    @rule(data=_DRAWS)
    def configure(self, data: st.DataObject) -> None:
        draw = Choices(data.draw)
        kind = draw.choice(self.kinds)
        # A rejection would discard every step so far, so this is `Target.config` without one.
        config = combined(kind.cases.build(draw.within(_ELEMENTS)), space_of(kind).combinations[0])
        config = signature.dense(config if _usable(config) else kind.cases.example)
        axes = [(name, axis) for name, info in config.operands.items() for axis in range(info.rank)]
        given = Case(config, hidden=tuple(axes)).dynamic_config if draw.one_in(2) else config
        self.kernels.append((kind.from_config(given, device=self.device), config))

    @rule(data=_DRAWS, times=st.integers(1, 4))
    def run(self, data: st.DataObject, times: int) -> None:
        """On new tensors or on views of old ones, and with no wait for the result."""
        draw = Choices(data.draw)
        for _ in range(times):
            kernel, config = draw.choice(self.kernels)
            self._run(kernel, config, draw)

    @precondition(lambda self: any(kernel.config.dynamic for kernel, _ in self.kernels))
    @rule(data=_DRAWS)
    def run_a_new_shape(self, data: st.DataObject) -> None:
        draw = Choices(data.draw)
        kernel, config = draw.choice([each for each in self.kernels if each[0].config.dynamic])
        for _ in range(_ATTEMPTS):
            with contextlib.suppress(ValueError):  # no TensorInfo is that large
                other = config.replace(**resize(config, draw.choice(list(config.operands)), draw))
                config = other if _usable(other) else config
        self._run(kernel, config, draw)

    @precondition(lambda self: self.buffers)
    @rule(data=_DRAWS)
    def read(self, data: st.DataObject) -> None:
        self._read(Choices(data.draw).choice(self.buffers))

    @precondition(lambda self: self.buffers)
    @rule(data=_DRAWS)
    def drop_tensors(self, data: st.DataObject) -> None:
        """Whatever work is queued on them."""
        draw = Choices(data.draw)
        self.buffers = [each for each in self.buffers if draw.one_in(2)]
        gc.collect(0)

    @precondition(lambda self: len(self.kernels) > 1)
    @rule(data=_DRAWS)
    def drop_a_kernel(self, data: st.DataObject) -> None:
        del self.kernels[Choices(data.draw).integer(0, len(self.kernels) - 1)]

    def teardown(self) -> None:
        for buffer in self.buffers:
            self._read(buffer)

    def _run(self, kernel: Kernel[Any], config: Config, draw: Choices) -> None:
        data = draw_data(kind := type(kernel), config, draw)
        views = {
            name: self._reused(info, draw)
            or self._fresh(data.get(name, np.ones(info.sizes, info.dtype)), draw)
            for name, info in config.operands.items()
        }
        outputs = {name: views[name] for name in signature.outputs(config)}
        arrays = {name: view.model.copy() for name, view in views.items()}
        aliases = config.schema().aliases
        overlaps = any(
            np.shares_memory(views[name].model, views[output].model)
            and not (
                (output, name) in aliases and views[name].tensor._is_same(views[output].tensor)
            )
            for name, output in itertools.product(views, outputs)
            if name != output
        )
        expected = signature.answer(kind, config, arrays)
        try:
            kernel.run_op(*signature.arguments(config, {n: v.tensor for n, v in views.items()}))
        except ValidationError as error:
            if not overlaps or broken(error.status) != {"run.overlap"}:
                raise
        except IndexError:
            if not isinstance(expected, IndexError):
                raise
        else:
            if overlaps or isinstance(expected, Exception):
                raise AssertionError(
                    f"{config!r} ran, despite {'overlap' if overlaps else expected}"
                )
            for name, result in expected.items():
                outputs[name].model[...] = result
                if kind.cases.has_weaker_promise:
                    outputs[name].buffer.unsettled = (kind, config, arrays, name, outputs[name])

    def _reused(self, info: TensorInfo, draw: Choices) -> _View | None:
        fitting = [
            each
            for each in self.buffers
            if (each.model.dtype, each.model.ndim) == (info.dtype, info.rank)
            and all(have >= need for have, need in zip(each.model.shape, info.sizes, strict=True))
        ]
        if not fitting or draw.one_in(3):
            return None
        self._settle(buffer := draw.choice(fitting))
        return _part(buffer, info.sizes, draw)

    def _fresh(self, values: NDArray[Any], draw: Choices) -> _View:
        from acl_py.runtime.tensor import Tensor

        margins = [draw.choice((0, 0, 1, 4)) * (axis < 3) for axis in range(values.ndim)][::-1]
        model = np.ones([n + m for n, m in zip(values.shape, margins, strict=True)], values.dtype)
        key = _key(model.shape, values.shape, draw)
        model[key] = values
        order = draw.shuffled(range(model.ndim)) if draw.one_in(3) else list(range(model.ndim))
        stored = Tensor.from_numpy(model.transpose(order), device=self.device)
        self.buffers.append(buffer := _Buffer(stored.transpose(np.argsort(order)), model))
        return _View(buffer, buffer.tensor[key], model[key])

    def _settle(self, buffer: _Buffer) -> None:
        """Where a result may rightly differ from the reference's, the model takes the device's."""
        if buffer.unsettled is not None:
            (kind, config, arrays, name, view), buffer.unsettled = buffer.unsettled, None
            result = view.tensor.numpy()
            if not signature.mismatch(kind, config, arrays, {name: result}, {name: view.model}):
                view.model[...] = result

    def _read(self, buffer: _Buffer) -> None:
        self._settle(buffer)
        assert_same_bits(buffer.tensor.numpy(), buffer.model, any_nan=True)


def _usable(config: Config) -> bool:
    return bool(config.validate()) and signature.affordable(config)


def _key(have: tuple[int, ...], need: tuple[int, ...], draw: Choices) -> Any:
    """An index that picks `need` elements on each axis, forwards or backwards."""
    key = []
    for size, count in zip(have, need, strict=True):
        start = draw.integer(0, size - count)
        backwards = slice(start + count - 1, start - 1 if start else None, -1)
        key.append(backwards if count and draw.one_in(4) else slice(start, start + count))
    return (*key, ...)


def _part(buffer: _Buffer, shape: tuple[int, ...], draw: Choices) -> _View:
    key = _key(buffer.model.shape, shape, draw)
    return _View(buffer, buffer.tensor[key], buffer.model[key])
