"""A graph is a list of steps. All writes of a buffer come before any other step reads it."""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.kernels import Kernel
from acl_py.tensor_info import TensorInfo


@attrs.frozen(eq=False)
class Storage:
    """One buffer, which several tensors may view.

    Attributes:
        info: What to allocate.
        data: The elements in a row, if the host knows them.
        serials: Where `data` only stands in for a size that is not known yet, a number that names
            that size. Elsewhere, 0.
    """

    info: TensorInfo
    data: NDArray[Any] | None = None
    serials: NDArray[np.int64] | None = None


class View(NamedTuple):
    storage: Storage
    info: TensorInfo


@attrs.frozen(eq=False)
class Step:
    """One kernel call.

    Attributes:
        config: Valid, and with its outputs filled in.
        storages: The buffer of each operand, by name and in the kernel's order.
        origins: Whatever the caller made the step for. A fused step has those of all its parts.
        views: The operands, by name. The passes ask for them often.
    """

    kind: type[Kernel[Any]]
    config: Any
    storages: Mapping[str, Storage]
    origins: tuple[object, ...] = ()
    views: Mapping[str, View] = attrs.field(init=False)
    inputs: list[View] = attrs.field(init=False)
    outputs: list[View] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        config = self.config
        views = {name: View(at, getattr(config, name)) for name, at in self.storages.items()}
        operands, outputs = [*views.values()], len(config.schema().outputs)
        object.__setattr__(self, "views", views)
        object.__setattr__(self, "inputs", operands[:-outputs])
        object.__setattr__(self, "outputs", operands[-outputs:])

    @classmethod
    def of(
        cls,
        kind: type[Kernel[Any]],
        views: Mapping[str, View],
        attributes: Mapping[str, Any],
        origins: Iterable[object] = (),
    ) -> "Step":
        infos: dict[str, Any] = {name: view.info for name, view in views.items()}
        config = kind.config_type(**infos, **attributes)
        storages = {name: views[name].storage for name in config.operands}
        return cls(kind, config, storages, tuple(dict.fromkeys(origins)))

    def moved(self, places: Mapping[View, View]) -> "Step":
        """With these views in place of some of its operands."""
        views = {name: new for name, view in self.views.items() if (new := places.get(view))}
        if not views:
            return self
        config = self.config.replace(**{name: view.info for name, view in views.items()})
        storages = {**self.storages, **{name: view.storage for name, view in views.items()}}
        return Step(self.kind, config, storages, self.origins)


def rehomed(steps: Sequence[Step], homes: Mapping[Storage, tuple[Storage, int]]) -> list[Step]:
    """With those buffers as parts of others, each from a number of bytes on."""
    views = {}
    for storage, info in {view for step in steps for view in step.views.values()}:
        if storage in homes:
            home, start = homes[storage]
            offset = info.offset + start // info.dtype.itemsize
            views[View(storage, info)] = View(home, _at(info, offset))
    return [step.moved(views) for step in steps]


@functools.lru_cache(maxsize=1024)  # layers repeat, and so do their places
def _at(info: TensorInfo, offset: int) -> TensorInfo:
    return info.replace(offset=offset)


def users(steps: Iterable[Step]) -> dict[Storage, list[tuple[Step, View]]]:
    """Every read and write of each buffer, in order."""
    found = defaultdict(list)
    for step in steps:
        for view in step.views.values():
            found[view.storage].append((step, view))
    return found


def sole_source(
    view: View, uses: Mapping[Storage, Sequence[tuple[Step, View]]], outside: Collection[Storage]
) -> Step | None:
    """The step that writes just this view, if its buffer has only one other use."""
    (writer, written), *readers = uses[view.storage]
    is_own = view.storage not in outside and len(readers) == 1 and written == view
    return writer if is_own and view in writer.outputs else None


def pruned(steps: Sequence[Step], wanted: Collection[Storage]) -> list[Step]:
    """The steps that lead to those buffers."""
    needed, kept = set(wanted), []
    for step in reversed(steps):
        # A step with an empty result may still have a stray index to report.
        if any(storage in needed or not info.size for storage, info in step.outputs):
            needed.update(step.storages.values())
            kept.append(step)
    return kept[::-1]
