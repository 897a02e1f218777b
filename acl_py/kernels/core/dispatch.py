"""`Dispatcher`: the inside of `run_op`. Importing this loads OpenCL."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from acl_py.kernels.core import run_rules
from acl_py.kernels.core.constants import Constants
from acl_py.kernels.core.forcing import forced_choice
from acl_py.kernels.core.prepared import Choice, Prepared
from acl_py.runtime.device import Device, in_order
from acl_py.runtime.memory import VECTOR_ALIGNMENT
from acl_py.runtime.opencl import cl, process
from acl_py.runtime.queue import Queue
from acl_py.runtime.tensor import Tensor
from acl_py.validate import Config
from acl_py.validate.config import validate
from acl_py.validate.device_rules import BUFFER_SIZE
from acl_py.window import Window

if TYPE_CHECKING:
    from acl_py.kernels.core.kernel import Kernel

_PLANS_KEPT = 128
_NONE = frozenset[str]()


class Dispatcher:
    """Checks each call against the configuration, and keeps the plans of recent ones.

    Args:
        shared: Plans on this device, for dispatchers that differ only in their constants' values.
    """

    def __init__(
        self,
        kind: type[Kernel[Any]],
        config: Any,
        device: Device,
        choice: Choice | None = None,
        constants: Mapping[str, Tensor] | Constants | None = None,
        shared: MutableMapping[object, Prepared] | None = None,
    ) -> None:
        process.enter()
        self._kind, self.config, self.device = kind, config, device
        if not isinstance(constants, Constants):
            constants = Constants(config, device, {} if constants is None else constants)
        self._constants, self._choice = constants, choice or Choice()
        self._schema, self._names = config.schema(), tuple(config.operands)
        self._has_gaps = self._names != self._schema.operands
        known = frozenset(constants.unwritten())
        shared = {} if shared is None else shared
        if like := shared.get(call := (kind, config, self._choice, known)):
            self.configured = like.packing(constants.pack)
        else:
            self.configured = Prepared(kind, config, device, self._choice, constants.pack, known)
            shared[call] = self.configured
        key = (None, known, *((info, VECTOR_ALIGNMENT) for info in config.operands.values()))
        self._plans: dict[tuple[Any, ...], Prepared] = {key: self.configured}
        self._evicting = threading.Lock()
        self._latest: tuple[list[Any], Prepared] = [], self.configured

    def forcing(self, name: str, wide: bool, local_size: int | None) -> Dispatcher:
        choice = forced_choice(self._kind, self.device, str(name), wide, local_size)
        return Dispatcher(self._kind, self.config, self.device, choice, self._constants)

    def run(
        self,
        tensors: Sequence[Any],
        window: Window | None,
        queue: cl.CommandQueue | None,
        wait_for: Iterable[cl.Event] | None,
    ) -> cl.Event:
        call: list[Any] = [window, self._constants.unwritten() if self._constants.given else None]
        memories = []
        try:
            for tensor in tensors:
                if tensor is None:
                    call.append(None)
                else:
                    call.append(tensor._serial)
                    memories.append(tensor._memory)
        except AttributeError:
            self._check_types(self._without_gaps(tensors), window)
        # Only a Tensor's values change, so a repeat with the same constants needs no checks.
        latest, prepared = self._latest
        if call != latest:
            prepared = self.prepare(tensors, window)
            self._check_placement(self._without_gaps(tensors), prepared.config)
            latest, self._latest = call, (call, prepared)
        target = self.device._queue if queue is None else self._queue_for(queue, prepared.config)
        waits = () if wait_for is None else _events(wait_for)
        if prepared.guard is not None:
            flag = np.zeros(1, np.uint32)
            target.run(prepared.guard, memories, latest, waits, result=flag).wait()
            if flag[0]:
                assert self._kind.guard is not None
                named = zip(self._names, self._without_gaps(tensors), strict=True)
                readers = {name: tensor.numpy for name, tensor in named}
                raise self._kind.guard.error(prepared.config, readers)
        return target.run(prepared.work, memories, latest, waits)

    def prepare(self, tensors: Sequence[Any], window: Window | None) -> Prepared:
        tensors = self._without_gaps(tensors)
        known = self._known(tensors) if self._constants.given else _NONE
        try:
            key = (window, known, *[(tensor._info, tensor._memory.alignment) for tensor in tensors])
            return self._plans[key]
        except (AttributeError, KeyError, TypeError):
            pass
        prepared = self._prepare_anew(tensors, window, known)
        with self._evicting:
            self._plans[key] = prepared
            if len(self._plans) > _PLANS_KEPT:
                del self._plans[next(iter(self._plans))]
        return prepared

    def _without_gaps(self, tensors: Sequence[Any]) -> Sequence[Any]:
        """Without the None that may stand for each optional input that was not configured."""
        if not self._has_gaps or len(tensors) != len(self._schema.operands):
            return tensors
        pairs = zip(self._schema.operands, tensors, strict=True)
        return [tensor for name, tensor in pairs if tensor is not None or name in self._names]

    def _known(self, tensors: Sequence[Tensor]) -> frozenset[str]:
        named, given = dict(zip(self._names, tensors, strict=False)), self._constants.given
        return frozenset(n for n in self._constants.unwritten() if named.get(n) is given[n][0])

    def _prepare_anew(
        self, tensors: Sequence[Tensor], window: Window | None, known: frozenset[str]
    ) -> Prepared:
        process.enter()
        self._check_types(tensors, window)
        named = dict(zip(self._names, tensors, strict=True))
        actual = self.config.replace(**{name: tensor.info for name, tensor in named.items()})
        status = validate(actual, self.device.info)
        # These tensors exist, so they fit, even if padding recovered from a view runs past the end.
        violations = tuple(each for each in status.violations if each.rule != BUFFER_SIZE.id)
        run_rules.enforce(
            actual,
            (run_rules.DTYPE, run_rules.SHAPE),
            attrs.evolve(status, violations=violations),
            **{f"configured {name}": info for name, info in self.config.operands.items()},
        )
        if window is not None:
            uncut = tuple(self._kind.uncut_axes(actual))
            facts = {
                "window": window,
                "uncut_axes": uncut,
                "dst": self._schema.first_output(actual),
            }
            run_rules.enforce(actual, [run_rules.WINDOW], None, **facts)
        alignment = {name: tensor._memory.alignment for name, tensor in named.items()}
        return Prepared(
            self._kind,
            actual,
            self.device,
            self._choice,
            self._constants.pack,
            known,
            window,
            alignment,
        )

    def _check_types(self, tensors: Sequence[object], window: object) -> None:
        if len(tensors) != len(self._names):
            raise TypeError(f"expected the tensors {', '.join(self._names)}, got {len(tensors)}")
        for name, tensor in zip(self._names, tensors, strict=True):
            if not isinstance(tensor, Tensor):
                raise TypeError(
                    f"{name} must be a Tensor, got {type(tensor).__name__}: use Tensor.from_numpy "
                    "or Tensor.from_pyopencl"
                )
        if window is not None and not isinstance(window, Window):
            raise TypeError(f"window must be a Window, got {type(window).__name__}")

    def _check_placement(self, tensors: Sequence[Tensor], actual: Config) -> None:
        spaces = [tensor._memory.space for tensor in tensors]
        devices = [tensor._device for tensor in tensors]
        outputs = self._schema.outputs
        is_plain = devices.count(self.device) == len(devices)
        for tensor in tensors[-len(outputs) :]:
            is_plain &= spaces.count(tensor._memory.space) == 1 and not tensor._memory.read_only
        if is_plain:
            return
        named = dict(zip(self._names, tensors, strict=True))
        programs = self.device._queue.programs  # one for each context and device
        foreign = tuple(n for n, t in named.items() if t._device._queue.programs is not programs)
        shared = tuple(
            name
            for name, output in itertools.combinations(named, 2)
            if output in outputs
            and named[name]._shares_memory(named[output])
            and not ((output, name) in self._schema.aliases and named[name]._is_same(named[output]))
        )
        writable = not any(named[output]._memory.read_only for output in outputs)
        if foreign or shared or not writable:
            run_rules.enforce(
                actual,
                (run_rules.DEVICE, run_rules.ALIAS, run_rules.WRITABLE),
                operands_on_another_device=foreign,
                inputs_sharing_memory_with_dst=shared,
                dst_is_writable=writable,
            )

    def _queue_for(self, queue: cl.CommandQueue, actual: Config) -> Queue:
        process.enter()
        if not isinstance(queue, cl.CommandQueue):
            raise TypeError(f"queue must be a pyopencl.CommandQueue, got {type(queue).__name__}")
        own = self.device.queue
        ours, ordered = (queue.context, queue.device) == (own.context, own.device), in_order(queue)
        if not (ours and ordered):
            run_rules.enforce(
                actual, [run_rules.QUEUE], queue_is_of_the_device=ours, queue_is_in_order=ordered
            )
        return self.device._queue_for(queue)


def _events(wait_for: Iterable[cl.Event]) -> list[cl.Event]:
    try:
        each = iter(wait_for)
    except TypeError:
        raise TypeError(
            f"wait_for must be a list of events, got {type(wait_for).__name__}"
        ) from None
    events = list(each)
    for event in events:
        if not isinstance(event, cl.Event):
            raise TypeError(f"wait_for must hold only pyopencl events, got {event!r}")
    return events
