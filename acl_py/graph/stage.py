"""`Stage`: steps that are optimised, compiled and placed, and so can be run again and again."""

import itertools
import time
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from acl_py.graph.memory import Planned
from acl_py.graph.steps import Step, Storage
from acl_py.kernels.core.dispatch import Dispatcher
from acl_py.runtime.arena import Arena
from acl_py.runtime.commands import Buffer
from acl_py.runtime.recording import Recording
from acl_py.runtime.tensor import Tensor

# Is told of each step: the seconds that it took, and its outputs, which hold until it returns.
Watch: TypeAlias = Callable[[Step, float, Sequence[Tensor]], None]


class _Segment(NamedTuple):
    """Steps that are enqueued together. Only the first, at `start`, can have a guard."""

    start: int
    recording: Recording
    operands: tuple[Storage, ...]


class Stage:
    """Steps that run with no word from the host.

    Args:
        constants: The buffers that never change. Any that is neither these nor a chunk is given to
            each run, or left behind by it.

    Attributes:
        nbytes: What its activations take of the arena. Scratch memory is beside them.
        least: The most of those that is in use at once.
    """

    def __init__(
        self,
        plan: Planned,
        dispatchers: Sequence[Dispatcher],
        constants: Mapping[Storage, Tensor],
        arena: Arena,
    ) -> None:
        self._steps = [*zip(plan.steps, dispatchers, strict=True)]
        self._constants, self._arena = constants, arena
        self._chunks = {chunk: at for at, chunk in enumerate(plan.chunks)}
        self._sizes: dict[object, int] = {at: c.info.nbytes for c, at in self._chunks.items()}
        self.nbytes, self.least = sum(self._sizes.values()), plan.least
        for dispatcher in dispatchers:
            for at, size in enumerate(dispatcher.configured.work.scratch):
                self._sizes["scratch", at] = max(size, self._sizes.get(("scratch", at), 0))
        written = {storage for step in plan.steps for storage, _ in step.outputs}
        self._results = written - self._chunks.keys() - constants.keys()
        self._segments: list[_Segment] | None = None

    def release(self) -> None:
        self._segments = None

    def run(self, tensors: MutableMapping[Storage, Tensor], watch: Watch | None = None) -> None:
        """Enqueue the steps, and add what they leave behind to `tensors`."""
        device = self._arena.device
        for storage in self._results - tensors.keys():
            tensors[storage] = Tensor.empty(storage.info, device=device)
        with self._arena.reserved(self._sizes, self):
            if watch is not None or not self._replay(tensors):
                self._run_singly(tensors, watch)

    def _replay(self, tensors: Mapping[Storage, Tensor]) -> bool:
        """Whether the guards found nothing. A stray index is skipped, so work need not wait."""
        if self._segments is None:
            guarded = (at for at, (_, each) in enumerate(self._steps) if each.configured.guard)
            edges = sorted({0, *guarded, len(self._steps)})
            self._segments = [self._segment(range(*pair)) for pair in itertools.pairwise(edges)]
        flags, pending = np.zeros((len(self._segments), 1), np.uint32), []
        queue = self._arena.device._queue
        try:
            for flag, (start, recording, operands) in zip(flags, self._segments, strict=True):
                step, dispatcher = self._steps[start]
                if guard := dispatcher.configured.guard:
                    memories = [self._whole(s, tensors)._memory for s in step.storages.values()]
                    pending.append(queue.run(guard, memories, object(), result=flag))
                recording.run([tensors[storage]._memory for storage in operands])
        finally:
            for event in pending:
                event.wait()
        return not pending or not flags.any()

    def _run_singly(self, tensors: Mapping[Storage, Tensor], watch: Watch | None) -> None:
        queue = self._arena.device.queue
        for at, (step, dispatcher) in enumerate(self._steps):
            operands = [self._whole(s, tensors)._view(info) for s, info in step.views.values()]
            segment = None if dispatcher.configured.guard else self._segment([at])
            queue.finish()
            start = time.perf_counter()
            if segment:
                segment.recording.run([tensors[storage]._memory for storage in segment.operands])
            else:
                try:
                    dispatcher.run(operands, None, None, None)
                except IndexError as error:
                    fault, _, _ = str(error).partition("; bounds=")  # a graph has no such choice
                    raise IndexError(f"{', '.join(map(str, step.origins))}: {fault}") from None
            queue.finish()
            if watch:
                watch(step, time.perf_counter() - start, operands[-len(step.outputs) :])

    def _whole(self, storage: Storage, tensors: Mapping[Storage, Tensor]) -> Tensor:
        if storage in self._chunks:
            memory = self._arena.buffers[self._chunks[storage]]
            return Tensor._over(storage.info, self._arena.device, memory)
        return self._constants[storage] if storage in self._constants else tensors[storage]

    def _segment(self, places: Sequence[int]) -> _Segment:
        used = dict.fromkeys(s for at in places for s in self._steps[at][0].storages.values())
        given = [s for s in used if s not in self._chunks and s not in self._constants]
        operands = sorted(given, key=lambda storage: storage in self._results)
        buffers = {s: Buffer(at) for at, s in enumerate(operands)}
        fixed = {s: self._whole(s, {})._memory for s in used if s not in buffers}
        calls = []
        for at in places:
            step, dispatcher = self._steps[at]
            work = dispatcher.configured.work
            scratch = (self._arena.buffers["scratch", n] for n in range(len(work.scratch)))
            own = (buffers[s] if s in buffers else fixed[s] for s in step.storages.values())
            calls.append((work, [*own, *scratch]))
        outputs = sum(storage in self._results for storage in operands)
        return _Segment(
            places[0], Recording(self._arena.device._queue, calls, outputs), (*operands,)
        )
