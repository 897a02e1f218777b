"""`Runner`: takes steps through the passes to a `Stage`. Importing this loads OpenCL."""

import functools
import weakref
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from acl_py.graph.attention import with_attention
from acl_py.graph.chained_products import with_chained_products
from acl_py.graph.fusion import with_chains, with_epilogues, without_nan_masks
from acl_py.graph.layouts import with_channels_last, without_copies
from acl_py.graph.memory import planned
from acl_py.graph.merging import with_stacked_copies, without_repeats
from acl_py.graph.stacked_products import with_stacked_products
from acl_py.graph.stage import Stage
from acl_py.graph.steps import Step, Storage, View, pruned
from acl_py.kernels import Kernel
from acl_py.kernels.core.constants import Constants
from acl_py.kernels.core.dispatch import Dispatcher
from acl_py.kernels.core.prepared import Prepared
from acl_py.runtime.arena import Arena
from acl_py.runtime.device import Device
from acl_py.runtime.tensor import Tensor

_KERNELS_KEPT = 2048


class Runner:
    """What the stages of one graph share: kernels, constants, their packed forms, and an arena.

    Attributes:
        constants: On the device, for as long as their `Storage` lasts. One with `data` is added
            when it is first needed. Others are put here by the caller.
        progress: Is told how many of a stage's kernels are ready, and of how many.
        fuses_for_gpu: Whether to make the passes that depend on the kind of device.
    """

    def __init__(self, device: Device) -> None:
        self.device, self.arena = device, Arena(device)
        self.constants = weakref.WeakKeyDictionary[Storage, Tensor]()
        self.progress: Callable[[int, int], object] | None = None
        self.fuses_for_gpu = device.kind != "cpu"
        self._packed = weakref.WeakValueDictionary[object, Constants]()
        self._stacks = weakref.WeakValueDictionary[tuple[View, ...], Storage]()
        plans = weakref.WeakValueDictionary[object, Prepared]()  # layers repeat their calls

        @functools.lru_cache(maxsize=_KERNELS_KEPT)
        def dispatcher(kind: type[Kernel[Any]], config: Any, known: Constants | None) -> Dispatcher:
            return Dispatcher(kind, config, device, constants=known, shared=plans)

        self._dispatcher: Any = dispatcher

    def is_constant(self, storage: Storage) -> bool:
        return storage.data is not None or storage in self.constants

    def constant(self, storage: Storage) -> Tensor:
        if (tensor := self.constants.get(storage)) is None:
            assert storage.data is not None
            tensor = self.constants[storage] = Tensor.from_numpy(storage.data, device=self.device)
        return tensor

    def stage(
        self, steps: Sequence[Step], wanted: Collection[Storage], given: Collection[Storage]
    ) -> Stage:
        """The steps that make the wanted buffers, for runs that begin with the given ones."""
        outside = {storage for storage in (*wanted, *given) if not self.is_constant(storage)}
        steps = pruned(steps, wanted)
        # The passes know only our own kernels, all of which take any strides.
        foreign = (step for step in steps if not step.kind._is_ours())
        fixed = outside.union(*(step.storages.values() for step in foreign))
        steps = without_nan_masks(without_repeats(steps, fixed), fixed, self.device.info)
        if self.fuses_for_gpu:
            steps = with_attention(steps, fixed, self.device.info)
        steps = with_chains(with_epilogues(steps, fixed), fixed, self.device.info)
        steps = without_copies(with_channels_last(steps, fixed), fixed)
        if self.fuses_for_gpu:
            steps = with_chained_products(steps, fixed, self.device.info)
            steps = with_stacked_products(steps, fixed, self.is_constant, self._stacked)
        steps = with_stacked_copies(steps)
        used = {storage for step in steps for storage in step.storages.values()}
        constants = {each: self.constant(each) for each in used if self.is_constant(each)}
        inner = used - outside - constants.keys()
        plan, compiled = planned(steps, inner, self.device.info.max_buffer), []
        for done, step in enumerate(plan.steps, 1):
            compiled.append(self._dispatcher(step.kind, step.config, self._known(step)))
            if self.progress:
                self.progress(done, len(steps))
        return Stage(plan, compiled, constants, self.arena)

    def _stacked(self, views: tuple[View, ...]) -> Storage:
        if (storage := self._stacks.get(views)) is None:
            parts = [self.constant(at)._view(info).numpy() for at, info in views]
            tensor = Tensor.from_numpy(np.concatenate(parts, axis=None), device=self.device)
            storage = self._stacks[views] = Storage(tensor.info)
            self.constants[storage] = tensor
        return storage

    def _known(self, step: Step) -> Constants | None:
        """The operands that it may pack. Steps for other sizes of input share what is packed."""
        views: dict[str, View] = {
            name: view
            for name in step.config.schema().constants
            if self.is_constant((view := step.views[name]).storage)
        }
        if not views:
            return None
        if (known := self._packed.get(key := (*views.items(),))) is None:
            tensors = {name: self.constant(at)._view(info) for name, (at, info) in views.items()}
            known = self._packed[key] = Constants(step.config, self.device, tensors)
        return known
