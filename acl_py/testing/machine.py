"""A Hypothesis state machine: many calls on one device, with NumPy arrays as the model."""

from __future__ import annotations

import contextlib
import gc
import random
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from numpy.typing import NDArray

from acl_py.kernels.kernel import Kernel
from acl_py.tensor_info import TensorInfo
from acl_py.testing import oracle
from acl_py.testing.case import Case
from acl_py.testing.checks import require_cases
from acl_py.testing.choices import Choices
from acl_py.testing.data import assert_same_bits, differing, hostile
from acl_py.testing.generation import Theme, Unreachable, accepted_config, data_for
from acl_py.testing.oracle import Kind
from acl_py.testing.running import broken
from acl_py.validate import Config, ValidationError

if TYPE_CHECKING:
    from acl_py.runtime.device import Device
    from acl_py.runtime.tensor import Tensor

_DRAWS = st.integers(0, 2**32)
_ELEMENTS = 2**12


def state_machine(
    *kernels: Kind, device: Device | str | None = None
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
    unsettled: tuple[Kind, Config, dict[str, NDArray[Any]], _View] | None = None


@attrs.frozen(eq=False)
class _View:
    buffer: _Buffer
    tensor: Tensor
    model: NDArray[Any]


class _Machine(RuleBasedStateMachine):
    kinds: ClassVar[tuple[Kind, ...]]
    chosen_device: ClassVar[Device | str | None]

    def __init__(self) -> None:
        from acl_py.runtime.device import as_device

        super().__init__()
        self.device = as_device(self.chosen_device)
        self.kernels: list[tuple[Kernel[Any], Config]] = []
        self.buffers: list[_Buffer] = []

    @initialize(seed=_DRAWS)
    def begin(self, seed: int) -> None:
        self.configure(seed)

    @rule(seed=_DRAWS)
    def configure(self, seed: int) -> None:
        draw = _choices(seed)
        kind = draw.choice(self.kinds)
        theme = Theme(max_elements=_ELEMENTS).narrowed_to(
            kind, kind.cases.example, self.device.info
        )
        config = _dense(accepted_config(kind, theme, draw))
        axes = [(name, axis) for name, info in config.operands.items() for axis in range(info.rank)]
        given = Case(config, hidden=tuple(axes)).dynamic_config if draw.one_in(2) else config
        self.kernels.append((kind.from_config(given, device=self.device), config))

    @rule(seed=_DRAWS, times=st.integers(1, 4))
    def run(self, seed: int, times: int) -> None:
        """On new tensors or on views of old ones, and with no wait for the result."""
        draw = _choices(seed)
        for _ in range(times):
            kernel, config = draw.choice(self.kernels)
            self._run(kernel, config, draw)

    @precondition(lambda self: any(kernel.config.dynamic for kernel, _ in self.kernels))
    @rule(seed=_DRAWS)
    def run_a_new_shape(self, seed: int) -> None:
        draw = _choices(seed)
        kernel, config = draw.choice([each for each in self.kernels if each[0].config.dynamic])
        ranks = [info.rank for info in config.operands.values()]
        theme = Theme(max_elements=_ELEMENTS, attributes=config.attributes)
        theme = attrs.evolve(theme, where=lambda c: [i.rank for i in c.operands.values()] == ranks)
        with contextlib.suppress(Unreachable):
            other = accepted_config(type(kernel), theme, draw, attempts=60).resolved().operands
            infos = {n: TensorInfo(other[n].shape, i.dtype) for n, i in config.operands.items()}
            if (reshaped := config.replace(**infos)).validate():
                self._run(kernel, reshaped, draw)

    @precondition(lambda self: self.buffers)
    @rule(seed=_DRAWS)
    def read(self, seed: int) -> None:
        self._read(_choices(seed).choice(self.buffers))

    @precondition(lambda self: self.buffers)
    @rule(seed=_DRAWS)
    def drop_tensors(self, seed: int) -> None:
        """Whatever work is queued on them."""
        draw = _choices(seed)
        self.buffers = [each for each in self.buffers if draw.one_in(2)]
        gc.collect(0)

    @precondition(lambda self: len(self.kernels) > 1)
    @rule(seed=_DRAWS)
    def drop_a_kernel(self, seed: int) -> None:
        del self.kernels[_choices(seed).integer(0, len(self.kernels) - 1)]

    def teardown(self) -> None:
        for buffer in self.buffers:
            self._read(buffer)

    def _run(self, kernel: Kernel[Any], config: Config, draw: Choices) -> None:
        kind, values = type(kernel), np.random.default_rng(draw.integer(0, 2**32))
        data = data_for(kind, config, values)
        views = {
            name: self._reused(info, draw)
            or self._fresh(data.get(name, hostile(values, info.sizes, info.dtype)), draw)
            for name, info in config.operands.items()
        }
        *inputs, dst = views.values()
        arrays = {name: view.model.copy() for name, view in views.items()}
        overlaps = any(np.shares_memory(each.model, dst.model) for each in inputs)
        expected = oracle.answer(kind, config, arrays)
        try:
            kernel.run_op(*(view.tensor for view in views.values()))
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
            dst.model[...] = expected
            if kind.cases.has_weaker_promise:
                dst.buffer.unsettled = (kind, config, arrays, dst)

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
            (kind, config, arrays, dst), buffer.unsettled = buffer.unsettled, None
            result = dst.tensor.numpy()
            if differing(result, dst.model, True).any() and kind.cases.allows(
                config, arrays, result
            ):
                dst.model[...] = result

    def _read(self, buffer: _Buffer) -> None:
        self._settle(buffer)
        assert_same_bits(buffer.tensor.numpy(), buffer.model, any_nan=True)


def _choices(seed: int) -> Choices:
    return Choices(random.Random(seed).randint)


def _dense(config: Config) -> Config:
    infos = config.resolved().operands
    return config.replace(**{name: TensorInfo(i.shape, i.dtype) for name, i in infos.items()})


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
